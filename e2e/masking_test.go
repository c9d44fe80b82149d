package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func setUpWithCode(t *testing.T) *fixture {
	f := setUp(t)
	f.options.Secrets = map[string]string{"code": "7305", "token": "tok-5f2b9c1e"}
	f.options.NoHeal = true
	return f
}

// wantWarning requires a warning with this text, or with "" that there is none.
func wantWarning(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("the warning is %q, want %q", got, want)
	}
}

func TestAResultIsExactOrSaysThatItIsMasked(t *testing.T) {
	f := setUpWithCode(t)
	const task = "Print @{{%s}}"
	f.install(task, "from rote import *\nprint(params[0].replace('TOKEN', secret('token')))")
	for _, c := range []struct{ printed, want, warning string }{
		{`[173052.25,"R-73050"]`, `[173052.25,"R-73050"]`, ""},
		{`[7305,"Code: 7305."]`, `["<secret>code</secret>","Code: <secret>code</secret>."]`, `the value of the secret "code"`},
		{`["xTOKENx"]`, `["x<secret>token</secret>x"]`, `the value of the secret "token"`},
	} {
		result := f.rerun(strings.Replace(task, "%s", c.printed, 1), c.want)
		wantWarning(t, result.Warning, c.warning)
	}
}

// storedZip returns an archive that has a text as it is, with no compression.
func storedZip(t *testing.T, text string) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	file, err := writer.CreateHeader(&zip.FileHeader{Name: "list.txt", Method: zip.Store})
	if err == nil {
		_, err = io.WriteString(file, text)
	}
	if err != nil || writer.Close() != nil {
		t.Fatal("the archive cannot be written", err)
	}
	return archive.Bytes()
}

func TestAWrittenFileIsExactOrMaskedWithAWarningOrRefused(t *testing.T) {
	f := setUpWithCode(t)
	var content setting[[]byte]
	f.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content.get()) })
	f.install("Save @{{}}", `from rote import *
given = fetch("SITE/file").content
files.write(params[0], given)
kept = files.read_bytes(params[0])
print("the same" if kept == given else kept.decode())`)

	for _, c := range []struct {
		name          string
		content       []byte
		want, warning string
	}{
		{"73051.zip", storedZip(t, "order 973051"), `"the same"`, ""},
		{"sums.csv", []byte("a,173052.25"), `"the same"`, ""},
		{"log.txt", []byte("key tok-5f2b9c1e"), `"key <secret>token</secret>"`, "the file log.txt is not exact"},
		{"data.json", []byte(`{"n":7305}`), `{"n":"<secret>code</secret>"}`, "the file data.json is not exact"},
	} {
		content.set(c.content)
		wantWarning(t, f.rerun("Save @{{"+c.name+"}}", c.want).Warning, c.warning)
	}
	for _, unsafe := range [][]byte{storedZip(t, "code 7305"), storedZip(t, "tok-5f2b9c1e"), []byte("%PDF-1.4\n(tok-5f2b9c1e)")} {
		content.set(unsafe)
		f.fails("Save @{{report.bin}}", "report.bin is not written: it has the value of the secret")
	}
	f.wantNowhere("tok-5f2b9c1e")
}

func TestADownloadsNameIsExactOrSaysThatItIsMasked(t *testing.T) {
	f := setUpWithCode(t)
	f.open("ROTE_BROWSER", wrapBrowser(t, `exec "$browser" "$@"`)) // The shared one keeps its downloads to itself.
	f.page("/{$}", `<a href="/file">Statement</a>`)
	name := &setting[string]{value: "bill-173052.csv"}
	f.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename="+name.get())
		_, _ = io.WriteString(w, "a,b")
	})
	const task = "Download it @{{}}"
	f.install(task, "from rote import *\npage.goto('SITE/')\nprint(page.download('click Statement')['name'])")
	wantWarning(t, f.paid("HIT", task, `"downloads/bill-173052.csv"`, Act("Statement", "click", "")).Warning, "")
	name.set("bill-7305.csv")
	wantWarning(t, f.rerun(task, `"downloads/bill-secretcode_secret.csv"`).Warning, "the name of the file bill-secretcode_secret.csv is not exact")
}
