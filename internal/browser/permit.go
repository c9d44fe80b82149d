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

// jsonObject holds the parameters of a client's command. They stay untyped, because the command may be any of the
// protocol's, and because decoding into a struct would match names in another letter case, which the browser does not.
type jsonObject = map[string]any

// permit says why a client may not send a command, or returns nil. It may change the parameters of one that it permits.
func permit(method string, params jsonObject) error {
	domain, _, _ := strings.Cut(method, ".")
	open := slices.Contains(openDomains, domain) || slices.Contains(openMethods, method)
	switch {
	case slices.Contains(ignoredMethods, method):
		return errIgnored
	case !open || slices.Contains(barredMethods, method):
		return errors.New("it could reach beyond the browser's pages")
	case method == "Target.createBrowserContext" && (params["proxyServer"] != nil || params["proxyBypassList"] != nil):
		return errors.New("the proxy is the server's to choose")
	case method == "Input.dispatchDragEvent" && dragsLocalFile(params):
		return errors.New("it could open a file of the server")
	case opensAddress(method) && !isWebAddress(params["url"]):
		return errors.New("only http and https addresses can be opened")
	}
	delete(params, "grantUniveralAccess") // The protocol spells it so.
	delete(params, "originsWithUniversalNetworkAccess")
	return nil
}

func opensAddress(method string) bool {
	return method == "Page.navigate" || method == "Target.createTarget" || strings.Contains(method, ".continue")
}

// isWebAddress reports whether a parameter is absent, or is the address of a web page.
func isWebAddress(param any) bool {
	address, isText := param.(string)
	return param == nil || isText && webAddress.MatchString(address)
}

// dragsLocalFile also looks at links, since a dropped address opens as if it had been typed.
func dragsLocalFile(params jsonObject) bool {
	dragged, _ := params["data"].(jsonObject)
	items, _ := dragged["items"].([]any)
	return dragged["files"] != nil || slices.ContainsFunc(items, isLocalLink)
}

func isLocalLink(item any) bool {
	fields, _ := item.(jsonObject)
	kind, _ := fields["mimeType"].(string)
	address, _ := fields["data"].(string)
	return strings.EqualFold(kind, "text/uri-list") && (!webAddress.MatchString(address) || strings.ContainsAny(address, "\r\n"))
}
