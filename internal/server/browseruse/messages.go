package browseruse

import (
	"slices"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/queue"
)

type messagesInput struct {
	ByID
	After  string `query:"after" format:"uuid"`
	Before string `query:"before" format:"uuid"`
	Limit  int    `query:"limit" default:"10" minimum:"1" maximum:"100" doc:"With 1 and no cursor, the newest message is given"`
}

// MessageList is a part of a session's messages.
type MessageList struct {
	Messages []queue.Message `json:"messages" nullable:"false"`
	HasMore  bool            `json:"hasMore"`
}

func (s sessionRoutes) messages(c caller, in *messagesInput) (*reply[MessageList], error) {
	all, err := s.queue.Messages(c, c.project, in.ID)
	if err != nil {
		return nil, err
	}
	at := func(id string) int { return slices.IndexFunc(all, func(m queue.Message) bool { return m.ID == id }) }
	from := at(in.After) + 1
	to := len(all)
	if in.Before != "" {
		to = at(in.Before)
	}
	// A node that has died may have shown messages that it had not saved, so the cursor may be one that is lost. The IDs of
	// messages sort by time, so its place can still be found.
	if id, _ := uuid.Parse(in.After); from == 0 && id.Version() == 7 {
		from = len(slices.DeleteFunc(slices.Clone(all), func(m queue.Message) bool { return m.ID > in.After }))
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
	return answer(MessageList{append([]queue.Message{}, some...), len(between) > len(some)}, nil)
}
