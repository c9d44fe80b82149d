package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"

	"github.com/rote/rote/internal/outbound"
	"github.com/rote/rote/internal/proc"
	"github.com/rote/rote/internal/trust"
)

// Options say which browser to use.
type Options struct {
	Program string // A program or a CDP URL. With "", Rote looks on PATH.
	Headed  bool   // Show a window.
	Relay   Relay  // If it is not nil, it is the browser's only way to the network.
	Lent    bool   // The browser serves one session, which clients may join; see Lend.
	// Authorities, if it is not nil, returns certificate authorities that the browser is to trust beside its own.
	Authorities func() (trust.Authorities, error)
}

// Relay is a SOCKS server. It is an *outbound.Relay, or a fake in tests.
type Relay interface {
	Addr(kind outbound.Kind) string
	// Why returns the cause of its last failure to connect to a URL's host, or nil.
	Why(address string) error
}

// relayFlags leave no way around a relay: not for loopback, which is exempt by default, nor by WebRTC or a DNS lookup.
func relayFlags(relay Relay) []string {
	// The rule named socks serves all that is not plain HTTP, WebSockets included.
	rules := fmt.Sprintf("http=socks5://%s;socks=socks5://%s", relay.Addr(outbound.PlainHTTP), relay.Addr(outbound.Opaque))
	return []string{
		"--proxy-server=" + rules, "--proxy-bypass-list=<-loopback>", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
	}
}

const launchTimeout = 60 * time.Second

// The headless shell starts in a third of the time and memory, so it goes first.
var (
	headlessShells = []string{"chromium-headless-shell", "chrome-headless-shell"}
	fullBrowsers   = []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	}
)

var flags = []string{
	"--remote-debugging-pipe", "--site-per-process", "--no-first-run", "--no-default-browser-check", "--no-startup-window",
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
	"--disable-extensions", "--disable-default-apps", "--disable-breakpad", "--disable-dev-shm-usage", "--mute-audio",
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-popup-blocking", "--disable-back-forward-cache", "--disable-ipc-flooding-protection",
	"--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,PaintHolding," +
		// These build a tab's frame anew for each page, hold tasks back until a paint, and start two idle processes a session.
		"RenderDocument,DeferRendererTasksAfterInput,SpareRendererForSitePerProcess," +
		// This parses each large script again, although a wiped session's process has it compiled.
		"ScriptStreaming",
	// A wipe empties the cache on disk, so the compiled code that Chromium would write there is never read.
	"--v8-cache-options=none",
	"--password-store=basic", "--use-mock-keychain", "--allow-pre-commit-input",
}

// IsRemote reports whether the options name a running browser.
func (o Options) IsRemote() bool {
	return strings.Contains(o.Program, "://")
}

// Unsandboxed reports whether Chromium's own sandbox is off, as it must be for root.
func (o Options) Unsandboxed() bool {
	return !o.IsRemote() && os.Geteuid() == 0
}

// Find returns the path of the program that Launch would start.
func (o Options) Find() (string, error) {
	if o.Program != "" {
		path, err := exec.LookPath(o.Program)
		if err != nil {
			return "", fmt.Errorf("ROTE_BROWSER: %w", err)
		}
		return path, nil
	}
	names := fullBrowsers
	if !o.Headed {
		names = slices.Concat(headlessShells, fullBrowsers)
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	if o.Headed {
		return "", errors.New("a window needs a full Chromium or Chrome, and none is on PATH: install one, or set ROTE_BROWSER to it")
	}
	return "", errors.New("no Chromium or Chrome on PATH: install one, or set ROTE_BROWSER to a program or a CDP URL")
}

// Arguments returns those with which the program is started on a new folder.
func (o Options) Arguments(folder string) []string {
	arguments := append([]string{"--user-data-dir=" + folder}, flags...)
	if !o.Headed {
		arguments = append(arguments, "--headless", "--disable-gpu", "--hide-scrollbars")
	}
	if o.Relay != nil {
		arguments = append(arguments, relayFlags(o.Relay)...)
	}
	if o.Unsandboxed() {
		arguments = append(arguments, "--no-sandbox")
	}
	return arguments
}

// Launch starts the browser, or connects to it. The caller must Close it.
func Launch(ctx context.Context, options Options) (*Browser, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, launchTimeout, errors.New("the browser did not answer"))
	defer cancel()
	b := newBrowser(options)
	var output proc.Tail
	var transport chromedp.Transport
	var err error
	if options.IsRemote() {
		transport, err = dial(ctx, options.Program)
	} else {
		transport, err = b.startProcess(ctx, &output)
	}
	if err != nil {
		return nil, fmt.Errorf("start the browser: %w", err)
	}
	if err := b.connect(ctx, transport); err != nil {
		b.Close()
		return nil, launchError(options, err, output.String())
	}
	if b.process != nil {
		go b.closeIfHung()
	}
	return b, nil
}

// startProcess starts the program, which reads commands from one pipe and writes to another.
func (b *Browser) startProcess(ctx context.Context, output *proc.Tail) (chromedp.Transport, error) {
	program, err := b.options.Find()
	if err != nil {
		return nil, err
	}
	if b.scratch, err = os.MkdirTemp("", "rote-browser-"); err != nil {
		return nil, err
	}
	if err := writePreferences(b.scratch); err != nil {
		return nil, errors.Join(err, os.RemoveAll(b.scratch))
	}
	environment, err := b.options.environment(ctx, b.scratch)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(b.scratch))
	}
	theirIn, ourOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	ourIn, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, ourOut.Close())
	}
	defer theirOut.Close()

	cmd := exec.Command(program, b.options.Arguments(b.scratch)...)
	cmd.Env = environment
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	cmd.Stderr = output
	transport := chromedp.NewPipeConn(ourIn, ourOut)
	if b.process, err = proc.Start(cmd, b.scratch); err != nil {
		return nil, errors.Join(err, transport.Close(), os.RemoveAll(b.scratch))
	}
	return transport, nil
}

// writePreferences has a full Chromium download a PDF, as the headless shell does, and not show it in its viewer.
func writePreferences(folder string) error {
	profile := filepath.Join(folder, "Default")
	if err := os.Mkdir(profile, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(profile, "Preferences"), []byte(`{"plugins":{"always_open_pdf_externally":true}}`), 0o600)
}

// dial connects to a WebSocket address, or to the one that an HTTP address advertises.
func dial(ctx context.Context, address string) (chromedp.Transport, error) {
	if strings.HasPrefix(address, "http") {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(address, "/")+"/json/version", nil)
		if err != nil {
			return nil, err
		}
		request.Close = true
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		defer reply.Body.Close()
		var version struct{ WebSocketDebuggerURL string }
		if err := json.NewDecoder(reply.Body).Decode(&version); err != nil {
			return nil, fmt.Errorf("%s is not a CDP address: %w", address, err)
		}
		address = version.WebSocketDebuggerURL
	}
	return remote.DialContext(ctx, address)
}
