package e2e

import (
	"fmt"
	"testing"
)

func TestABrowserCanBeReachedByItsCDPAddress(t *testing.T) {
	f := setUp(t, "ROTE_BROWSER", sharedBrowser.WebSocketURL)
	f.options.KeepBrowser = true // The rerun has to reach the browser too.
	f.learnLookup()
	f.open("ROTE_BROWSER", sharedBrowser.HTTPURL)
	f.rerun(fmt.Sprintf(lookupTask, "elm"), `"find elm"`)
}
