package caller

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
)

func text(name string) schema.Member { return schema.Prop(name, schema.Of("string")) }

func verb(name string, fields ...schema.Member) schema.Object {
	return schema.Record(append([]schema.Member{schema.Prop("do", schema.OneOf(name))}, fields...)...)
}

var (
	step = llm.Request{Name: "step", System: "Take steps.", Turns: []string{"A page."}, Schema: schema.Record(
		schema.Prop("step", schema.Either(
			verb("goto", text("url")),
			verb("click", text("element"), schema.Prop("pick", schema.OneOf("name", "position")), schema.Prop("write", schema.Of("boolean"))),
			verb("type", text("element"), text("text")),
			verb("read", schema.Prop("fields", schema.ListOf(schema.Record(text("name"), text("value"), text("attribute"))))),
			verb("back"),
			verb("fail", text("reason")),
		)),
	), Withheld: map[string]string{"restart": "this is the last attempt"}}
	judge   = llm.Request{Name: "judge", Schema: schema.Record(text("reason"), schema.Prop("verdict", schema.OneOf("right", "wrong")))}
	extract = llm.Request{Name: "extract", Schema: schema.Record(schema.Prop("value", schema.Record(text("price"), text("colour"))))}
	free    = llm.Request{Name: "llm"}
)

func TestAnAnswerGetsItsBlanksAndFitsTheSchemaThatTheCallerSees(t *testing.T) {
	for _, c := range []struct {
		request      llm.Request
		answer, want string
	}{
		{step, `{"do":"back"}`, `{"step":{"do":"back"}}`},
		{step, `{"do":"click","element":"Go"}`, `{"step":{"do":"click","element":"Go","pick":"name","write":false}}`},
		{step, `{"do":"click","element":"Go","write":true}`, `{"step":{"do":"click","element":"Go","write":true,"pick":"name"}}`},
		{step, `{"do":"read","fields":[{"name":"a","value":"1"}]}`, `{"step":{"do":"read","fields":[{"name":"a","value":"1","attribute":""}]}}`},
		{judge, `{"verdict":"wrong"}`, `{"verdict":"wrong","reason":""}`},
		{extract, `{"value":{"price":"1","colour":"red"}}`, `{"value":{"price":"1","colour":"red"}}`},
		{free, `{"text":"Yes."}`, `Yes.`},
	} {
		f := formOf(c.request)
		if got, err := f.reply([]byte(c.answer)); got != c.want || err != nil {
			t.Errorf("%s gives %s, %v", c.answer, got, err)
		}
		shown, err := schema.Parse(schema.Encode(f.schema()))
		if err != nil {
			t.Fatal(err)
		}
		if err := shown.Check([]byte(c.answer)); err != nil {
			t.Errorf("%s: %v", c.answer, err)
		}
	}
}

func TestAStepMayHaveAThoughtInsideOrAroundIt(t *testing.T) {
	for _, answer := range []string{`{"thought":"x","do":"back"}`, `{"thought":"x","step":{"do":"back"}}`} {
		if got, err := formOf(step).reply([]byte(answer)); got != `{"step":{"do":"back"}}` || err != nil {
			t.Errorf("%s gives %s, %v", answer, got, err)
		}
	}
}

func TestABadAnswerIsRefusedByItsCause(t *testing.T) {
	for _, c := range []struct {
		request      llm.Request
		answer, want string
	}{
		{step, `goto`, "not JSON"},
		{step, `[]`, "must be a JSON object"},
		{step, `{}`, `needs "do", with one of: goto, click`},
		{step, `{"do":"dance"}`, `"dance" is not a step`},
		{step, `{"do":"restart"}`, "now, since this is the last attempt"},
		{step, `{"do":"goto"}`, "missing property 'url'"},
		{step, `{"do":"fail"}`, "missing property 'reason'"},
		{step, `{"do":"type","element":"Name"}`, "missing property 'text'"},
		{step, `{"do":"click","element":"Go","writes":true}`, "'writes' not allowed; click takes element, pick (optional), write (optional)"},
		{step, `{"do":"click","element":"Go","write":"yes"}`, "'/write': got string, want boolean"},
		{step, `{"do":"read","fields":[{"name":"a"}]}`, "missing property 'value'"},
		{judge, `{"reason":"It is wrong."}`, "missing property 'verdict'"},
		{extract, `{"value":{"price":"1"}}`, "missing property 'colour'"},
		{free, `{}`, "missing property 'text'"},
	} {
		if _, err := formOf(c.request).reply([]byte(c.answer)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, want %q", c.answer, err, c.want)
		}
	}
}

func FuzzAnAnswerIsRefusedOrFitsTheRequest(f *testing.F) {
	f.Add(`{"do":"read","fields":[{"name":"a","value":"1"},null]}`)
	f.Add(`{"step":{"do":"back","do":"goto"},"thought":1}`)
	wanted, _ := schema.Parse(schema.Encode(step.Schema))
	f.Fuzz(func(t *testing.T, answer string) {
		if reply, err := formOf(step).reply([]byte(answer)); err == nil && wanted.Check([]byte(reply)) != nil {
			t.Errorf("%s gives %s", answer, reply)
		}
	})
}

func TestAnAnswerThatIsSentAgainDoesNotReachTheNextQuestion(t *testing.T) {
	p := New()
	ctx, cancel := context.WithCancel(t.Context())
	replies := make(chan error)
	go func() {
		for range 2 {
			_, err := p.Complete(ctx, step)
			replies <- err
		}
	}()
	click := []byte(`{"do":"click","element":"Pay"}`)
	first, _ := p.Question(ctx, false)
	if err := p.Answer(click); err != nil {
		t.Fatal(err)
	}
	if err := p.Answer(click); !errors.Is(err, ErrNoQuestion) {
		t.Errorf("while the run is at work: %v", err)
	}
	p.mu.Lock()
	asked := p.asked
	p.mu.Unlock()
	<-replies
	<-asked
	if err := p.Answer(click); !errors.Is(err, ErrUnseen) {
		t.Errorf("before the question was seen: %v", err)
	}

	second, _ := p.Question(ctx, false)
	full, _ := p.Question(ctx, true)
	if second.Instructions != "" || strings.Contains(string(second.Schema), "element") || !strings.Contains(string(second.Schema), `"click"`) {
		t.Errorf("the second question is not compact: %+v", second)
	}
	if !strings.HasPrefix(full.Instructions, "Take steps.") || string(full.Schema) != string(first.Schema) {
		t.Errorf("it cannot be had in full: %+v", full)
	}
	cancel()
	if err := <-replies; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
