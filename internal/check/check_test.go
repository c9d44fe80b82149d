package check

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rote/rote/internal/schema"
)

func result(t interface{ Fatal(...any) }, document string, params ...string) Result {
	value, err := schema.Decode([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return Result{Value: value, Params: params, Asked: "return the products"}
}

func TestWhatCountsAsEmpty(t *testing.T) {
	for document, want := range map[string]bool{
		`null`: true, `""`: true, `" "`: true, `[]`: true, `{}`: true, `[{"name":null}]`: true, `{"name":"","tags":[]}`: true,
		`{"query":"Oak","count":0,"items":[]}`: true,
		`0`:                                    false, `false`: false, `"oak"`: false, `{"stock":0}`: false, `{"name":"Desk","tags":[]}`: false,
	} {
		if got := result(t, document, "oak").Empty(); got != want {
			t.Errorf("%s is empty: %t", document, got)
		}
	}
}

func TestWhatReadsAsAnError(t *testing.T) {
	for _, document := range []string{
		`{"error":"quota"}`, `{"Errors":["x"]}`, `{"error":true}`, `{"status":"Error"}`, `{"ok":false}`, `[{"error":1},{"error":2}]`,
		`"Error: timed out"`, `"Traceback (most recent call last):\n  File"`, `{"price":"TypeError: x is undefined"}`, `{"a":{"b":"[object Object]"}}`,
		`"502 Bad Gateway"`, `{"price":"NaN"}`, `["java.io.IOException: closed"]`,
	} {
		if result(t, document).Sign() == nil {
			t.Errorf("%s has no sign of an error", document)
		}
	}
	for _, document := range []string{
		`"Error Handling in Go"`, `{"name":"Error Handling in Go"}`, `{"title":"Error: A Novel"}`, `["The Comedy of Errors","Exceptional C++"]`,
		`{"error":null,"errors":[],"err":false}`, `{"status":"failed"}`, `["TypeError: why?","How do I sort?"]`, `[{"error":"x"},{"name":"y"}]`,
		`{"build":{"errors":3}}`, `{"asked":"KeyError: 1"}`, `{"error_rate":0.2}`,
	} {
		if sign := result(t, document, "KeyError: 1").Sign(); sign != nil {
			t.Errorf("%s: %s", document, sign.Reason)
		}
	}
	asked := result(t, `{"error":"Name is required"}`)
	if asked.Asked = "submit the form and return its error"; asked.Sign() != nil {
		t.Error("an error that the task asks for is taken for its own")
	}
}

func TestWhatDepartsFromAShape(t *testing.T) {
	shape := (*Shape)(nil).With(result(t, `[{"name":"Oak desk","price":"$240.00","stock":12,"url":"https://shop.example/p/1"}]`))
	for document, want := range map[string]string{
		`[{"name":"X200","price":"1.150,00 €","stock":0.5,"url":"/p/2"},{"name":"Elm","price":"£3","stock":1,"url":"/"}]`: "",
		`[{"name":"1984","price":"$9","stock":1,"url":"/p"}]`:                                                             "",
		`[{"name":"$240.00","price":"Oak desk","stock":1,"url":"/p"}]`:                                                    "[0].name is an amount, and was words",
		`[{"name":"Desk","price":"12","stock":1,"url":"/p"}]`:                                                             "[0].price is a figure",
		`[{"name":"Desk","price":null,"stock":1,"url":"/p"}]`:                                                             "[0].price is null",
		`[{"name":"Desk","price":"$1","stock":"1","url":"/p"}]`:                                                           "[0].stock is a figure, and was a number",
		`[{"name":"Desk","price":"$1","stock":1}]`:                                                                        `[0] lacks the key "url"`,
		`[{"name":"Desk","price":"$1","stock":1,"url":"/p","note":1}]`:                                                    `has the new key "note"`,
		`[{"name":"` + strings.Repeat("all of the page ", 20) + `","price":"$1","stock":1,"url":"/p"}]`:                   "far longer",
		`{"items":[]}`: "the result is an object, and was a list",
	} {
		if got := shape.Departure(result(t, document, "1984")); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%.80s: got %q, want %q", document, got, want)
		}
	}
}

func TestKeysThatAreDataAreNotKept(t *testing.T) {
	shape := (*Shape)(nil).With(result(t, `{"Germany":"€13","France":"€14"}`, "Germany, France"))
	if kept := string(schema.Encode(shape)); strings.Contains(kept, "Germany") || strings.Contains(kept, "13") {
		t.Errorf("the shape is %s", kept)
	}
	if got := shape.Departure(result(t, `{"US":"$15"}`, "US")); got != "" {
		t.Error(got)
	}
	if shape.Departure(result(t, `{"US":"soon"}`, "US")) == "" {
		t.Error("words in the place of an amount do not depart")
	}
}

func anyValue(depth int) *rapid.Generator[any] {
	return rapid.Custom(func(t *rapid.T) any {
		switch kind := rapid.IntRange(0, 2).Draw(t, "kind"); {
		case kind == 0 || depth == 0:
			return rapid.SampledFrom([]any{nil, true, json.Number("7"), "", "oak", "$5", "12", "/p", strings.Repeat("long ", 90)}).Draw(t, "leaf")
		case kind == 1:
			return append([]any{}, rapid.SliceOfN(anyValue(depth-1), 0, 3).Draw(t, "items")...)
		}
		object := schema.Object{}
		for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d", "oak", "7"}), 0, 3).Draw(t, "keys") {
			object = object.With(key, anyValue(depth-1).Draw(t, key))
		}
		return object
	})
}

func TestAGoodResultNeverDepartsAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var shape *Shape
		values := rapid.SliceOfN(anyValue(3), 1, 4).Draw(t, "results")
		for _, value := range values {
			widened := shape.With(Result{Value: value, Params: []string{"oak"}})
			if shape = nil; json.Unmarshal(schema.Encode(widened), &shape) != nil {
				t.Fatal("the shape cannot be read back")
			}
		}
		for _, value := range values {
			if how := shape.Departure(Result{Value: value, Params: []string{"oak"}}); how != "" {
				t.Fatalf("%s: %s", schema.Encode(value), how)
			}
		}
	})
}

func TestAFigureWithAWordMayHaveALongerOne(t *testing.T) {
	for _, c := range []struct {
		good, found string
		fits        bool
	}{
		{`"4. Low"`, `"1. Critical"`, true},
		{`"1 day"`, `"3 days"`, true},
		{`"May 3, 2024"`, `"March 3, 2024"`, true},
		{`"4. Low"`, `"5. Very Low"`, true},
		{`"1 day"`, `"7 reviews"`, false},
		{`"1 day"`, `"unknown"`, false},
		{`"1 day"`, `"Please try again in 5 minutes"`, false},
		{`"12"`, `"3 days"`, false},
		{`"AB-12"`, `"Error 12"`, false},
	} {
		how := (*Shape)(nil).With(result(t, c.good)).Departure(result(t, c.found))
		if (how == "") != c.fits {
			t.Errorf("%s after %s departs by %q", c.found, c.good, how)
		}
	}
}

func TestADepartureCallsADashNoWordAndACodeNoFigure(t *testing.T) {
	for _, c := range []struct{ good, found, want string }{
		{`{"shelf":"C4"}`, `{"shelf":"-"}`, "shelf is only a mark such as a dash, and was a figure or a short code in good runs"},
		{`{"shelf":"C4"}`, `{"shelf":"lost"}`, "shelf is words, and was a figure or a short code in good runs"},
		{`{"price":"$4"}`, `{"price":"C4"}`, "price is a short code, and was an amount in good runs"},
	} {
		shape := (*Shape)(nil).With(result(t, c.good))
		if got := shape.Departure(result(t, c.found)); got != c.want {
			t.Errorf("%s after %s: got %q, want %q", c.found, c.good, got, c.want)
		}
	}
}
