package browser

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// What a client of a lent browser may ask of it. The rest of the protocol could read or write this machine's files, go
// around the proxy, or get a command past this check.
var (
	// openDomains concern only web pages, apart from their barredMethods.
	openDomains = strings.Fields(`Accessibility Animation Audits CSS CacheStorage Console DOM DOMDebugger DOMSnapshot DOMStorage
		Debugger Emulation Fetch IO IndexedDB Input Inspector Log Network Overlay Page Performance PerformanceTimeline Profiler
		Runtime Security ServiceWorker Storage WebAuthn`)
	barredMethods = strings.Fields(`DOM.setFileInputFiles DOM.getFileInfo Page.handleFileChooser Page.addCompilationCache
		Page.crash Network.loadNetworkResource`)
	openMethods = strings.Fields(`Browser.getVersion Browser.getWindowForTarget Browser.getWindowBounds Browser.setWindowBounds
		Browser.setContentsSize Browser.grantPermissions Browser.setPermission Browser.resetPermissions Browser.cancelDownload
		Target.activateTarget Target.attachToTarget Target.attachToBrowserTarget Target.closeTarget Target.createBrowserContext
		Target.createTarget Target.detachFromTarget Target.disposeBrowserContext Target.getBrowserContexts Target.getTargetInfo
		Target.getTargets Target.setAutoAttach Target.setDiscoverTargets`)
	// ignoredMethods succeed and do nothing, since clients send them unasked and fail if they fail.
	ignoredMethods = strings.Fields(`Browser.setDownloadBehavior Page.setDownloadBehavior Browser.close`)

	webAddress = regexp.MustCompile(`^(?i:https?://|data:|about:blank(#|$)|$)`)
	webTarget  = regexp.MustCompile(`^(https?://|data:|blob:|about:(blank|srcdoc)|chrome-error:|$)`)
)

var errIgnored = errors.New("ignored")

// permit says why a client may not send a command. It may change the parameters of one that it permits.
func permit(method string, with params) error {
	domain, _, _ := strings.Cut(method, ".")
	dragged, _ := with["data"].(params)
	switch {
	case slices.Contains(ignoredMethods, method):
		return errIgnored
	case slices.Contains(barredMethods, method) || !slices.Contains(openDomains, domain) && !slices.Contains(openMethods, method):
		return errors.New("it could reach beyond the browser's pages")
	case method == "Target.createBrowserContext" && (with["proxyServer"] != nil || with["proxyBypassList"] != nil):
		return errors.New("the proxy is the server's to choose")
	case method == "Input.dispatchDragEvent":
		// A dropped address opens as if it had been typed.
		if items, _ := dragged["items"].([]any); dragged["files"] != nil || slices.ContainsFunc(items, isLocalLink) {
			return errors.New("it could open a file of the server")
		}
	case method == "Page.navigate" || method == "Target.createTarget" || strings.Contains(method, ".continue"):
		if address, ok := with["url"].(string); !webAddress.MatchString(address) || !ok && with["url"] != nil {
			return errors.New("only http and https addresses can be opened")
		}
	}
	delete(with, "grantUniveralAccess") // so spelt
	delete(with, "originsWithUniversalNetworkAccess")
	return nil
}

func isLocalLink(item any) bool {
	fields, _ := item.(params)
	kind, _ := fields["mimeType"].(string)
	address, _ := fields["data"].(string)
	return strings.EqualFold(kind, "text/uri-list") && (!webAddress.MatchString(address) || strings.ContainsAny(address, "\r\n"))
}
