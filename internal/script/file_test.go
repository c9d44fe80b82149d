package script

import (
	"bytes"
	"strings"
	"testing"

	"github.com/rote/rote/internal/schema"
)

const sample = "print(1)\n\n\n" + blockStart + "1" + blockHelp + "\n" + `# {"template":"say @{{}}"}` + "\n" + `# {"id":"ab","do":"click","write":true}` + "\n"

func TestCodeAddedBelowTheBlockIsKept(t *testing.T) {
	file, err := Parse([]byte(sample + "# mine\nprint(2)\n"))
	if err != nil || file.Code != "print(1)\n\n\n# mine\nprint(2)\n" || file.Template != "say @{{}}" || !file.Step("ab").Write {
		t.Errorf("%+v, %v", file, err)
	}
}

func TestAFileThatCannotBeTrustedIsRefusedByCause(t *testing.T) {
	for content, want := range map[string]string{
		strings.Replace(sample, "format 1", "format 3", 1): "line 4: the steps have format 3",
		sample + `# {"id":"cd",` + "\n":                    "line 7: this step is damaged",
		sample + `# {"id":"cd","recipes":[null]}`:          "a recipe has a part missing",
		"\xff\xfep\x00": "not UTF-8",
		" \n":           "empty",
	} {
		if _, err := Parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestOutputIsJSONIfItParsesAndElseText(t *testing.T) {
	for printed, want := range map[string]string{
		"{\"b\": 1,\n \"a\": 2}\n": `{"b":1,"a":2}`, "007\n": `"007"`, " a <b>\nc\n": `" a <b>\nc"`, "\n": "null", "1\n2\n": `"1\n2"`,
	} {
		if got := string(Output([]byte(printed))); got != want {
			t.Errorf("%q gives %s", printed, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("x\r\n" + blockStart + "1\r\n# {\"id\":\"a\",\"do\":\"\\n\\u2028\"}\r\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := Parse(content)
		if err != nil || strings.HasPrefix(file.Code, "\uFEFF") {
			return
		}
		again, err := Parse(file.Bytes())
		if err != nil || !bytes.Equal(again.Bytes(), file.Bytes()) {
			t.Errorf("%q does not survive saving: %v\n%s", content, err, schema.Encode(again))
		}
	})
}
