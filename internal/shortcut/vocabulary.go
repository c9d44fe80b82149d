package shortcut

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// A script that has not changed may still act on markup that is new, as when it takes a discount from a banner. So a page with
// scripts is read only if its vocabulary has been compared: its classes, its attributes, and the states of its fields.

var errNewVocabulary = errors.New("the page has a new class, attribute or setting, and it is unknown what its scripts make of that")

// vocabularyOf returns the marks of a page's vocabulary, wherever it stands. A page with no scripts has none.
func vocabularyOf(body []byte) map[string]bool {
	document, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return nil
	}
	elements := elementsIn(document)
	if !slices.ContainsFunc(elements, isScript) && ownScripts(document) == "" {
		return nil
	}
	marks := map[string]bool{}
	for _, element := range elements {
		for class := range strings.FieldsSeq(valueOf(element, "class")) {
			marks[classMark(class)] = true
		}
		for _, attribute := range element.Attr {
			marks[attributeMark(attribute)] = true
		}
		if setting := settingOf(element); setting != "" {
			name := digits.ReplaceAllString(valueOf(element, "name")+" "+valueOf(element, "id"), "0")
			marks[mark(element.Data, name, setting)] = true
		}
	}
	return marks
}

// attributeMark marks an attribute by its name. Of a value that may be data, only whether there is one counts.
func attributeMark(attribute html.Attribute) string {
	state := ""
	switch {
	case isBoolean(attribute.Val):
		state = attribute.Val
	case strings.HasPrefix(attribute.Key, "data-"):
		state = strconv.FormatBool(attribute.Val == "") + " empty"
	}
	return mark("[", digits.ReplaceAllString(attribute.Key, "0"), state)
}

func isBoolean(value string) bool { return value == "true" || value == "false" }

// settingOf says whether a hidden field is filled, whether a box is ticked, or which option a dropdown starts with. It is ""
// for any other element.
func settingOf(element *html.Node) string {
	switch kind := strings.ToLower(valueOf(element, "type")); {
	case element.Data == "input" && kind == "hidden":
		return strconv.FormatBool(valueOf(element, "value") != "")
	case element.Data == "input" && (kind == "checkbox" || kind == "radio"):
		return strconv.FormatBool(hasAttribute(element, "checked"))
	case element.Data == "select":
		options := slices.DeleteFunc(elementsIn(element), func(n *html.Node) bool { return n.Data != "option" })
		chosen := slices.IndexFunc(options, func(option *html.Node) bool { return hasAttribute(option, "selected") })
		if chosen < 0 {
			chosen = slices.IndexFunc(options, func(option *html.Node) bool { return !hasAttribute(option, "disabled") })
		}
		return strconv.Itoa(chosen)
	}
	return ""
}

// learnVocabulary notes that of a page which has been compared, apart from the classes that the markup has already.
func (m *Markup) learnVocabulary(body []byte) {
	marks, shown := vocabularyOf(body), setOf(m.Shown)
	maps.DeleteFunc(marks, func(each string, _ bool) bool { return shown[each] })
	m.Vocabulary = joined(marks)
}

// checkVocabulary returns an error if a page has a word that none of its site's compared pages had.
func checkVocabulary(ways []*Way, reply Reply) error {
	known := map[string]bool{}
	for _, way := range ways {
		if way != nil && way.Site == reply.Site && way.HTML != nil {
			maps.Copy(known, setOf(way.HTML.Shown+" "+way.HTML.Vocabulary))
		}
	}
	for each := range vocabularyOf(reply.Body) {
		if !known[each] {
			return errNewVocabulary
		}
	}
	return nil
}
