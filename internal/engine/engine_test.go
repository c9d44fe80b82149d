package engine

import (
	"errors"
	"strings"
	"testing"

	"github.com/rote/rote/internal/sandbox"
)

func TestASystemWithNoJailIsRefusedOrWarnedOf(t *testing.T) {
	var progress strings.Builder
	unjailed := &sandbox.Python{Unjailed: errors.New("an old kernel")}
	if err := (&Engine{}).admit(unjailed); !errors.Is(err, unjailed.Unjailed) {
		t.Errorf("by default it gives %v", err)
	}
	err := (&Engine{options: Options{AllowUnjailed: true, Progress: &progress}}).admit(unjailed)
	if err != nil || !strings.Contains(progress.String(), "can reach your files and network: an old kernel") {
		t.Errorf("when allowed it gives %v, and says %q", err, progress.String())
	}
}
