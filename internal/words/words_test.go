package words

import "testing"

func TestHasFindsWholeWordsOnly(t *testing.T) {
	for _, c := range []struct {
		text, part string
		want       bool
	}{
		{"Reports to BOB  Stone.", "bob stone", true},
		{"Bob Stoner", "Bob Stone", false},
		{"Order 120, Order 12", "Order 12", true},
		{"12.5 kg", "12", false},
		{"127.0.0.1", "1", false},
		{"O’Neil", "o'neil", true},
		{"東京タワー", "東京", true},
		{"anything", " ", false},
	} {
		if got := Has(c.text, c.part); got != c.want {
			t.Errorf("Has(%q, %q) = %t", c.text, c.part, got)
		}
	}
}

func TestSlotAndFill(t *testing.T) {
	vars := Vars{"name": "Bob Stone", "first": "Bob", "odd": "100%name%"}
	if got := vars.Slot("bob stone, Bob and Bobby"); got != "%name%, %first% and Bobby" {
		t.Error(got)
	}
	if got := vars.Fill("%odd% for %first% at 5%other%"); got != "100%name% for Bob at 5%other%" {
		t.Error(got)
	}
}
