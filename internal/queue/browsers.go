package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// BrowserActive is the status of a Browser that has not stopped.
const BrowserActive = "active"

// maxMetadata bounds a browser's metadata, in bytes.
const maxMetadata = 4 << 10

// Browser is a browser for CDP clients, as callers see it. It is stored without its URLs, which are signed for each caller.
type Browser struct {
	ID           string            `json:"id" format:"uuid"`
	Status       string            `json:"status" enum:"active,stopped"`
	CDPURL       *string           `json:"cdpUrl" doc:"While it is active. Its token stands for the key"`
	LiveURL      *string           `json:"liveUrl" doc:"Always null"`
	RecordingURL *string           `json:"recordingUrl"`
	Recorded     bool              `json:"recordingAvailable"`
	Metadata     map[string]string `json:"metadata"`
	StartedAt    time.Time         `json:"startedAt"`
	TimeoutAt    time.Time         `json:"timeoutAt"`
	FinishedAt   *time.Time        `json:"finishedAt"`
	ProxyUsedMB  string            `json:"proxyUsedMb"`
	ProxyCost    string            `json:"proxyCost"`
	BrowserCost  string            `json:"browserCost"`
	Warnings     []string          `json:"warnings,omitempty" doc:"Rote's own: the options that are not honoured, and what could not be saved"`
}

// BrowserRequest describes a Browser to start.
type BrowserRequest struct {
	_               struct{}          `additionalProperties:"true"`
	ProfileID       *string           `json:"profileId,omitempty" nullable:"true" format:"uuid"`
	Timeout         int               `json:"timeout,omitempty" minimum:"1" maximum:"240" doc:"In minutes; by default 60"`
	EnableRecording bool              `json:"enableRecording,omitempty"`
	AllowResizing   bool              `json:"allowResizing,omitempty" doc:"A client can always resize it"`
	Metadata        map[string]string `json:"metadata,omitempty" maxProperties:"10"`
	Screen
}

// Browsers are the browsers that callers start for their own CDP clients. Each holds a slot until it stops.
type Browsers struct {
	queue  *Queue
	active map[string]*activeBrowser // on this node; guarded by the queue's lock
}

// Start starts a browser on this node. It does not wait for a slot. The warnings become the Browser's.
func (b *Browsers) Start(ctx context.Context, project string, request BrowserRequest, warnings []string) (view Browser, err error) {
	q := b.queue
	options := engine.CDPBrowserOptions{ID: uuid.NewString(), Project: project, Record: request.EnableRecording}
	if options.Window, err = request.window(); err != nil {
		return view, err
	}
	if len(schema.Encode(request.Metadata)) > maxMetadata {
		return view, refuse(Invalid, "metadata is larger than the limit of %d KiB", maxMetadata>>10)
	}
	if options.Profile, err = useProfile(ctx, q.store, project, request.ProfileID); err != nil {
		return view, err
	}
	if !q.config.Slots.TryTake() {
		return view, errNoSlot(q.config.Slots)
	}
	view = Browser{
		ID: options.ID, Status: BrowserActive, Metadata: merged(nil, request.Metadata), Warnings: warnings,
		StartedAt: now(), TimeoutAt: now().Add(time.Duration(cmp.Or(request.Timeout, 60)) * time.Minute),
		ProxyUsedMB: "0", ProxyCost: "0", BrowserCost: "0",
	}
	started := &activeBrowser{queue: q, view: view, project: project, turn: rand.Text()}
	if err := started.start(ctx, options); err != nil {
		q.config.Slots.Release()
		return Browser{}, err
	}
	return view, nil
}

// Get returns one of a project's browsers.
func (b *Browsers) Get(ctx context.Context, project, id string) (view Browser, err error) {
	stored, err := b.queue.stored(ctx, project, store.BrowserSession, id)
	if err != nil {
		return view, fmt.Errorf("the browser: %w", err)
	}
	err = json.Unmarshal([]byte(stored.Body), &view)
	return view, err
}

// List returns all of a project's browsers, newest first.
func (b *Browsers) List(ctx context.Context, project string) ([]Browser, error) {
	stored, _, err := b.queue.store.Sessions.List(ctx, project, store.BrowserSession, math.MaxInt32, 0)
	views := make([]Browser, len(stored))
	for i, each := range stored {
		err = cmp.Or(err, json.Unmarshal([]byte(each.Body), &views[i]))
	}
	return views, err
}

// Stop stops a project's browser, if this node holds it, and returns once its profile and files are saved.
func (b *Browsers) Stop(project, id string) {
	if found := b.find(id); found != nil && found.project == project {
		found.stop()
	}
}

// Downloads returns the files that a project's browser has downloaded.
func (b *Browsers) Downloads(ctx context.Context, project, id string) ([]store.File, error) {
	if _, err := b.Get(ctx, project, id); err != nil {
		return nil, err
	}
	if found := b.find(id); found != nil {
		// If the browser is stopping, its folder may be gone, and the downloads have been saved.
		if err := found.SaveDownloads(); err != nil && found.lifetime.Err() == nil {
			return nil, err
		}
	}
	return b.queue.store.Runs.Files(id).Files(engine.DownloadsFolder)
}

// Connect opens a CDP connection to a browser of any project, and returns it with a context that ends when the browser
// stops. It returns store.ErrNotFound if this node does not hold the browser.
func (b *Browsers) Connect(ctx context.Context, id string) (client *browser.Client, lifetime context.Context, err error) {
	found := b.find(id)
	if found == nil {
		return nil, nil, store.ErrNotFound
	}
	if client, err = found.Dedicated.Lend(ctx); err != nil {
		return nil, nil, refuse(Gone, "the browser has ended")
	}
	return client, found.lifetime, nil
}

func (b *Browsers) find(id string) *activeBrowser {
	b.queue.mu.Lock()
	defer b.queue.mu.Unlock()
	return b.active[id]
}

func (b *Browsers) all() []*activeBrowser {
	b.queue.mu.Lock()
	defer b.queue.mu.Unlock()
	return slices.Collect(maps.Values(b.active))
}
