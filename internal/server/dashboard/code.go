package dashboard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// line is one of a script's, or of the differences between two versions.
type line struct {
	Number int
	Change string // added, removed, gap or ""
	Pieces []piece
}

// piece is a part of a line, with the class that colours it.
type piece struct{ Class, Text string }

var token = regexp.MustCompile(`(?P<comment>#.*)` +
	`|(?P<string>(?:\b[rRbBfFuU]{1,2})?(?:"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'))` +
	`|(?P<keyword>\b(?:and|as|assert|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|` +
	`nonlocal|not|or|pass|raise|return|try|while|with|yield)\b)` +
	`|(?P<number>\b(?:\d[\w.]*|True|False|None)\b)` +
	`|(?P<call>\b[A-Za-z_]\w*)\(`)

// highlight splits Python into lines of pieces.
func highlight(source string) []line {
	lines := []line{{Number: 1}}
	add := func(class, text string) {
		for i, part := range strings.Split(text, "\n") {
			if i > 0 {
				lines = append(lines, line{Number: len(lines) + 1})
			}
			if last := &lines[len(lines)-1]; part != "" {
				last.Pieces = append(last.Pieces, piece{class, part})
			}
		}
	}
	source, at := strings.TrimSuffix(source, "\n"), 0
	for _, found := range token.FindAllStringSubmatchIndex(source, -1) {
		for group, class := range token.SubexpNames() {
			if from, to := found[2*group], found[2*group+1]; class != "" && from >= 0 {
				add("", source[at:from])
				add(class, source[from:to])
				at = to
			}
		}
	}
	add("", source[at:])
	return lines
}

func (l line) text() (text string) {
	for _, each := range l.Pieces {
		text += each.Text
	}
	return text
}

// apart returns a script's code, and the block at its end.
func apart(lines []line) (code, block []line) {
	at := slices.IndexFunc(lines, func(l line) bool { return len(l.Pieces) > 0 && strings.HasPrefix(l.Pieces[0].Text, "# --- rote steps") })
	if at < 0 {
		return lines, nil
	}
	for code = lines[:at]; len(code) > 0 && len(code[len(code)-1].Pieces) == 0; {
		code = code[:len(code)-1]
	}
	return code, lines[at:]
}

// differences returns the lines that have changed, with a few around them.
func differences(before, after string) (lines []line) {
	old, now := highlight(before), highlight(after)
	var from, to int
	unified := diff.Diff("", []byte(strings.TrimSuffix(before, "\n")+"\n"), "", []byte(strings.TrimSuffix(after, "\n")+"\n"))
	for text := range strings.Lines(string(unified)) {
		var length int
		switch {
		case text[0] == '@':
			_, _ = fmt.Sscanf(text, "@@ -%d,%d +%d", &from, &length, &to) // It is of this form.
			if len(lines) > 0 || from > 1 {
				lines = append(lines, line{Change: "gap"})
			}
		case from == 0: // The heading.
		case text[0] == '-':
			lines, from = append(lines, line{from, "removed", old[from-1].Pieces}), from+1
		case text[0] == '+':
			lines, to = append(lines, line{to, "added", now[to-1].Pieces}), to+1
		default:
			lines = append(lines, now[to-1])
			from++
			to++
		}
	}
	for i, removed := range lines {
		if removed.Change == "removed" {
			markAgainst(lines, i)
		}
	}
	return lines
}

// markAgainst marks in a removed line, and in the added one near it that begins most alike, the part that differs. A
// step's line is long, and a heal changes little of it.
func markAgainst(lines []line, at int) {
	const least, reach = 12, 40
	old := []rune(lines[at].text())
	best, same := -1, least
	for i := at + 1; i < min(len(lines), at+reach) && lines[i].Change != "" && lines[i].Change != "gap"; i++ {
		if n := common(old, []rune(lines[i].text())); lines[i].Change == "added" && n > same {
			best, same = i, n
		}
	}
	if best < 0 {
		return
	}
	now := []rune(lines[best].text())
	oldEnd, nowEnd := slices.Clone(old[same:]), slices.Clone(now[same:])
	slices.Reverse(oldEnd)
	slices.Reverse(nowEnd)
	tail := common(oldEnd, nowEnd)
	for i, text := range map[int][]rune{at: old, best: now} {
		lines[i].Pieces = []piece{{"", string(text[:same])}, {"differs", string(text[same : len(text)-tail])}, {"", string(text[len(text)-tail:])}}
	}
}

func common(a, b []rune) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
