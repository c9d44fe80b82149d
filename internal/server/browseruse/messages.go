package browseruse

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/store"
)

type messagesInput struct {
	ByID
	After  string `query:"after" format:"uuid"`
	Before string `query:"before" format:"uuid"`
	Limit  int    `query:"limit" default:"10" minimum:"1" maximum:"100" doc:"With 1 and no cursor, the newest message is given"`
}

// MessageList is a part of a session's messages.
type MessageList struct {
	Messages []Message `json:"messages" nullable:"false"`
	HasMore  bool      `json:"hasMore"`
}

func (a *API) listMessages(c caller, in *messagesInput) (*reply[MessageList], error) {
	s, stored, err := a.find(c, in.ID)
	var all []Message
	if s != nil {
		if s.change(func() { all, err = slices.Clip(s.messages), s.unshown() }); errors.Is(err, store.ErrTaken) {
			s = nil
			stored, err = a.stored(c, store.AgentSession, in.ID)
		}
	}
	if s == nil && err == nil {
		err = json.Unmarshal([]byte(stored.Messages), &all)
	}
	if err != nil {
		return nil, err
	}
	at := func(id string) int { return slices.IndexFunc(all, func(m Message) bool { return m.ID == id }) }
	from, to := at(in.After)+1, len(all)
	if in.Before != "" {
		to = at(in.Before)
	}
	// A node that has died may have shown messages that it had not saved. Their IDs are in the order of their times.
	if id, _ := uuid.Parse(in.After); from == 0 && id.Version() == 7 {
		from = len(slices.DeleteFunc(slices.Clone(all), func(m Message) bool { return m.ID > in.After }))
	}
	if in.After != "" && from == 0 || to < 0 {
		return nil, invalid("after and before must be ids of this session's messages")
	}
	between := all[from:max(from, to)]
	some := between[:min(len(between), in.Limit)]
	// Before a follow-up the SDKs ask for one message, and take it for the newest.
	if in.After == "" && (in.Before != "" || in.Limit == 1) {
		some = between[len(between)-len(some):]
	}
	return answer(MessageList{append([]Message{}, some...), len(between) > len(some)}, nil)
}
