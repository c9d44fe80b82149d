package run

import (
	"testing"

	"github.com/rote/rote/internal/script"
)

func TestAFailedRecheckIsKeptThoughAnotherRunHasSavedFirst(t *testing.T) {
	saved := &script.File{Code: "print(1)\n"}
	saved.MarkCompared()
	checked, err := script.Parse(saved.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if content := withRefutation(saved.Bytes(), checked); content != nil {
		t.Errorf("a recheck that has passed gives %s", content)
	}

	checked.Refuted = true
	if merged, err := script.Parse(withRefutation(saved.Bytes(), checked)); err != nil || !merged.Refuted {
		t.Errorf("the finding is lost: %+v, %v", merged, err)
	}

	saved.Code = "print(2)\n"
	if content := withRefutation(saved.Bytes(), checked); content != nil {
		t.Errorf("a script that has been edited becomes %s", content)
	}
}
