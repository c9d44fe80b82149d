package run

import (
	"strings"
	"testing"

	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/secret"
)

func TestASecretsSitesAreSavedEvenIfTheStepsCannotBe(t *testing.T) {
	env := host.Env{Secrets: secret.NewSet(map[string]string{"code": "731"}), Progress: func(string) {}}
	file := &script.File{Code: "pass\n"}
	before := file.Bytes()
	file.Steps = []*script.Step{{ID: "a", Do: "type 731"}}
	if content := saveable(env, file, before); content != nil {
		t.Errorf("with no news of a site, this is saved:\n%s", content)
	}

	file.SecretSites = secret.Memory{"code": {}}
	if content := string(saveable(env, file, before)); !strings.Contains(content, `"secretSites":{"code":[]}`) || strings.Contains(content, "731") {
		t.Errorf("this is saved:\n%s", content)
	}
}
