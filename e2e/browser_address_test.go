package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/proc"
)

func TestABrowserCanBeReachedByItsCDPAddress(t *testing.T) {
	f := setUp(t)
	options := browser.Options{Program: os.Getenv("ROTE_BROWSER")}
	program, err := options.Find()
	if err != nil {
		t.Fatal(err)
	}
	profile := t.TempDir()
	cmd := exec.Command(program, "--headless", "--remote-debugging-port=0", "--disable-background-networking", "--disable-component-update",
		"--user-data-dir="+profile)
	if options.Unsandboxed() {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	output, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	process, err := proc.Start(cmd, profile)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	var address []string
	for lines := bufio.NewScanner(output); address == nil && lines.Scan(); {
		address = regexp.MustCompile(`ws://([^/]+)\S+`).FindStringSubmatch(lines.Text())
	}
	if address == nil {
		t.Fatal("the browser gave no address")
	}
	f.open("ROTE_BROWSER", address[0])
	f.learnLookup()
	f.open("ROTE_BROWSER", "http://"+address[1])
	f.rerun(fmt.Sprintf(lookupTask, "elm"), `"find elm"`)
}

// windowless returns a browser that opens no window, even when it is asked for one.
func windowless(t *testing.T) string {
	program, err := browser.Options{Program: os.Getenv("ROTE_BROWSER")}.Find()
	if err != nil {
		t.Fatal(err)
	}
	script := write(t, "browser", fmt.Sprintf("#!/bin/sh\nexec '%s' --headless \"$@\"\n", program))
	if err := os.Chmod(script, 0o700); err != nil {
		t.Fatal(err)
	}
	return script
}
