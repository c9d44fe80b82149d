package server_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestFilesAreListedByPrefixAndInParts(t *testing.T) {
	f := serve(t)
	workspace := f.v3("POST /workspaces", `{"name":"mine"}`).want(201).field("id")
	files := "GET /workspaces/" + workspace + "/files"
	for _, name := range []string{"a.txt", "reports/may ü.csv", "reports/old/2024.csv", "reports.txt"} {
		f.upload(workspace, name, "has "+name).want(200)
	}
	f.upload(workspace, "empty", "").want(200)
	first := f.v3(files+"?prefix=rep&limit=2", "").want(200, `"path":"reports.txt"`, `"path":"reports/may ü.csv"`, `"hasMore":true`, `"url":null`)
	f.v3(files+"?prefix=rep&cursor="+url.QueryEscape(first.field("nextCursor")), "").want(200, `{"files":[{"path":"reports/old/2024.csv","size":24,`, `"hasMore":false`)
	shallow := f.v3(files+"?prefix=reports/&shallow=true&includeUrls=true", "").want(200, `"folders":["old"]`)
	f.signed("GET", shallow.field("url"), "").want(200, "has reports/may ü.csv")

	f.upload(workspace, "a.txt/b", "x").want(409)
	f.upload(workspace, "reports", "x").want(409)
	f.v3("DELETE /workspaces/"+workspace+"/files?path=reports", "").want(404)
	f.v3("DELETE /workspaces/"+workspace+"/files?path=reports/may+%C3%BC.csv", "").want(204)
	f.signed("GET", shallow.field("url"), "").want(404)
}

func TestAFileStaysInItsWorkspaceAndIsNoPageOfOurs(t *testing.T) {
	f := serve(t, "ROTE_WORKSPACE_MB", "1", "ROTE_MODEL", "none")
	workspace := f.scripted("Use @{{}}", "from rote import *\nverb, name = params[0].split(' ')\nprint(files.read(name) if verb == 'read' else files.write(name, 'x'))")
	path := "/workspaces/" + workspace + "/files"
	for _, name := range []string{"../../rote.db", "/etc/passwd", "a/../../b", `a\b`, "a\nb", ".", "a//b"} {
		f.v3("POST "+path+"/upload", fmt.Sprintf(`{"files":[{"name":%q}]}`, name)).want(422, "is no name for a file")
		f.v3("DELETE "+path+"?path="+url.QueryEscape(name), "").want(422)
	}
	f.v3("POST "+path+"/upload?prefix=..", `{"files":[{"name":"a"}]}`).want(422)
	f.v3("GET "+path+"?prefix=../", "").want(200, `"files":[]`)
	for use, reason := range map[string]string{"read ../../rote.db": "has no file", "write ../x": "is no name for a file", "write Scripts/a.py": "cannot write to scripts/"} {
		f.v3("GET "+f.begin(`{"task":"Use @{{%s}}","workspaceId":%q}`, use, workspace), "").want(200, `"status":"error"`, reason)
	}

	f.upload(workspace, "page.html", "<script>alert(1)</script>").want(200)
	address := f.v3("GET "+path+"?prefix=page.html&includeUrls=true", "").field("url")
	header := f.signed("GET", address, "").want(200).header
	if header.Get("Content-Type") != "application/octet-stream" || !strings.HasPrefix(header.Get("Content-Disposition"), "attachment") ||
		header.Get("X-Content-Type-Options") != "nosniff" || !strings.HasPrefix(header.Get("Content-Security-Policy"), "sandbox") {
		t.Errorf("a file is served with %v", header)
	}
	f.signed("PUT", address, "other").want(403)
	f.signed("GET", strings.Replace(address, "/transfers/ey", "/transfers/ez", 1), "").want(403)

	sized := f.v3("POST "+path+"/upload", `{"files":[{"name":"page.html","size":3}]}`).field("uploadUrl")
	f.signed("PUT", sized, "four").want(400, "for a file of 3 bytes")
	f.signed("GET", sized, "").want(403)
	f.v3("POST "+path+"/upload", `{"files":[{"name":"big","size":2000000}]}`).want(413, "ROTE_WORKSPACE_MB")
	f.upload(workspace, "scripts/0123456789abcdef.py", "print(").want(422, "line 1")
	f.signed("GET", address, "").want(200, "alert(1)")
}
