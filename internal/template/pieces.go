package template

import (
	"net/url"
	"regexp"
	"strings"
)

// Escape says how a value is written into the text around it.
type Escape int

// The ways to write a value.
const (
	Raw     Escape = iota // as it is
	Quoted                // as one segment or query value of a URL
	Slashed               // as several segments of a URL's path
)

// Apply escapes a value as Python's urllib.parse.quote does.
func (e Escape) Apply(value string) string {
	if e == Raw {
		return value
	}
	quoted := strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	if e == Slashed {
		return strings.ReplaceAll(quoted, "%2F", "/")
	}
	return quoted
}

// EscapeAfter returns how a value is written after the beginning of a URL.
func EscapeAfter(beginning, value string) Escape {
	_, rest, hasScheme := strings.Cut(beginning, "://")
	if !hasScheme {
		rest = beginning
	}
	switch {
	case strings.Contains(rest, "?"):
		return Quoted
	case !strings.ContainsAny(rest, "/#"):
		return Raw // The value is the host, or the whole URL.
	case strings.Contains(value, "/"):
		return Slashed
	}
	return Quoted
}

// Piece is a stretch of a task's text: the template's own, or one value.
type Piece struct {
	Text   string // as written, after Escape
	Param  int    // the value's index, or -1 for the template's own text
	Escape Escape
}

// Pieces is a text that remembers which of its stretches are values.
type Pieces []Piece

func (p Pieces) String() string {
	var text strings.Builder
	for _, piece := range p {
		text.WriteString(piece.Text)
	}
	return text.String()
}

var (
	openURL  = regexp.MustCompile(`(?i)(https?://[^\s"<>]*|\b[a-z0-9-]+(\.[a-z0-9-]+)*\.[a-z]{2,}(:\d+)?/[^\s"<>]*)$`)
	wholeURL = regexp.MustCompile(`(?i)https?://[^\s"<>]+`)
)

// Pieces returns the pieces of Text.
func (t Task) Pieces() Pieces {
	var pieces Pieces
	lastWord := ""
	for i, part := range t.Parts {
		pieces = append(pieces, Piece{Text: part, Param: -1})
		if i == len(t.Params) {
			break
		}
		lastWord += part
		lastWord = lastWord[strings.LastIndexAny(lastWord, " \t\r\n")+1:]
		escape := Raw
		if beginning := openURL.FindString(lastWord); beginning != "" {
			escape = EscapeAfter(beginning, t.Params[i])
		}
		piece := Piece{Text: escape.Apply(t.Params[i]), Param: i, Escape: escape}
		pieces, lastWord = append(pieces, piece), lastWord+piece.Text
	}
	return pieces
}

// Cut returns the pieces between two byte offsets of the text. It fails if either is inside a value.
func (p Pieces) Cut(start, end int) (Pieces, bool) {
	var cut Pieces
	at := 0
	for _, piece := range p {
		from, to := max(start, at)-at, min(end, at+len(piece.Text))-at
		at += len(piece.Text)
		switch {
		case from >= to:
			continue
		case piece.Param >= 0 && to-from < len(piece.Text):
			return nil, false
		}
		piece.Text = piece.Text[from:to]
		cut = append(cut, piece)
	}
	return cut, true
}

// URLs returns the http and https addresses that the task names, without the sentence's punctuation.
func (t Task) URLs() []Pieces {
	pieces := t.Pieces()
	text := pieces.String()
	var urls []Pieces
	for _, span := range wholeURL.FindAllStringIndex(text, -1) {
		address := strings.TrimRight(text[span[0]:span[1]], ".,;:!?'`")
		if strings.Count(address, ")") > strings.Count(address, "(") {
			address = strings.TrimSuffix(address, ")")
		}
		// The end moves on while it is inside a value: a value's punctuation and spaces are its own.
		for end := span[0] + len(address); end <= len(text); end++ {
			if cut, ok := pieces.Cut(span[0], end); ok {
				urls = append(urls, cut)
				break
			}
		}
	}
	return urls
}

// OwnText is the template's own words, outside its URLs.
func (t Task) OwnText() string {
	return wholeURL.ReplaceAllString(strings.Join(t.Parts, "…"), " ")
}
