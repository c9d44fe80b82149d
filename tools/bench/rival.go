package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/rote/rote/internal/testkit/scripted"
)

// rival is Playwright or Stagehand, driven by tools/clients/bench.mjs, which also takes the times.
type rival struct {
	name    string
	orders  *json.Encoder
	answers *json.Decoder
}

func (b *bench) newRival(name, model string) (*rival, error) {
	folder := b.folder(name)
	cmd := exec.Command(".tools/node/bin/node", "tools/clients/bench.mjs", name, b.chromium, folder, model)
	cmd.Env, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "TMPDIR=" + folder}, os.Stderr
	var out io.Reader
	in, err := cmd.StdinPipe()
	if err == nil {
		out, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	b.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
	})
	return &rival{name, json.NewEncoder(in), json.NewDecoder(out)}, nil
}

// newStagehand gives it a model that answers once for each element, so that every later act must come from its cache.
func (b *bench) newStagehand(steps ...[3]string) (*rival, error) {
	model := scripted.New(b)
	for _, step := range steps {
		model.Say(fmt.Sprintf(`{"action":{"elementId":"«%s»","description":"it","method":%q,"arguments":[%s]},"twoStep":false}`, step[0], step[1], step[2]))
	}
	return b.newRival("stagehand", model.URL)
}

func (r *rival) order(order params) (time.Duration, error) {
	var milliseconds float64
	err := r.orders.Encode(order)
	if err == nil {
		err = r.answers.Decode(&milliseconds)
	}
	if err != nil {
		return 0, fmt.Errorf("%s has ended: %w", r.name, err)
	}
	return time.Duration(milliseconds * float64(time.Millisecond)), nil
}

func (r *rival) open(url string) error {
	_, err := r.order(params{"url": url})
	return err
}

func (r *rival) form(url string, a applicant) (time.Duration, error) {
	return r.order(params{"url": url, "applicant": a})
}

func (r *rival) remove(row int) (time.Duration, error) {
	return r.order(params{"order": orderName(row)})
}
