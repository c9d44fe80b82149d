package drift

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"math/rand/v2"
	"slices"
	"strings"
)

// scene is a generated page and what an instruction means on it. The meaning is worked out from this model alone,
// never from the page's markup.
type scene struct {
	Sections  []*section
	Menu      []*control
	Popup     []*control // in a dialog that is about something else
	Banner    string
	Covered   bool
	Wrapped   bool
	NoteFirst bool

	random *rand.Rand
	layout layout
	kind   string // of the controls
	theme  string // in every class name
	serial int

	pick       string // name, variable, first, second, last or cheapest
	title      string // of the section that the action was taught in
	titleSaid  bool   // the instruction has the title
	name, verb string // of the row and of the control
	value      string // to enter
}

type section struct {
	Title string
	Rows  []*row
}

// row is a table's row, a card, a fieldset or a dialog.
type row struct {
	Name, Note      string
	Price           int
	Controls        []*control
	Hidden, Wrapped bool
}

type control struct {
	Serial                             int
	Kind, Label, ID                    string
	Hidden, Disabled, Covered, Wrapped bool
}

func (c *control) selector() string {
	return fmt.Sprintf(`[data-serial="%d"]`, c.Serial)
}

// layout is a kind of page. Its name is that of its template.
type layout struct {
	name         string
	kinds, picks []string
	names        [][]string // lists of names for its rows
	place        string     // how an instruction names a row
}

var (
	people   = []string{"Bob Stone", "Ann Reed", "Zoë O'Neil", "Li Wei", "Omar Haddad", "Eva Novak", "Tom Baker", "Ida Berg", "Raj Mehta", "Sue Park"}
	products = []string{"Oak desk", "Pine shelf", "Phone 15", "Red lamp", "Wool rug", "Tea kettle", "Desk fan", "USB-C hub", "Wall clock", "Bar stool"}
	orders   = []string{"Order 12", "Order 13", "Order 7", "Order 21", "Order 104", "Order 58", "Order 33", "Order 90", "Order 415", "Order 66"}
	blocks   = []string{"Billing address", "Shipping address", "Return address", "Head office", "Warehouse", "Emergency contact", "Guarantor", "Landlord"}
	titles   = []string{"Current", "Archived", "Pending", "Suggested", "Northern region", "Southern region", "Shared with me"}
	notes    = []string{"", "Updated today", "Updated 3 days ago", "Needs review", "No remarks"}
	values   = []string{"Lyon", "São Paulo", "Oslo", "Kyoto"}

	verbs   = []string{"Edit", "Delete", "Share", "Export", "Approve", "Print"}
	fields  = []string{"City", "Street", "Region", "Country", "District", "Company"}
	options = []string{"Notify", "Verified", "Private", "Starred", "Locked", "Urgent"}

	buttons   = []string{"button", "link", "labelled icon", "icon"}
	inRows    = []string{"button", "button", "link", "labelled icon", "icon", "checkbox", "placeholder", "select"}
	inForms   = []string{"field", "field", "placeholder", "select", "checkbox", "button"}
	listPicks = []string{"name", "variable", "first", "name", "variable", "second", "last", "cheapest"}
	byName    = []string{"name", "variable"}
	data      = [][]string{people, products, orders}

	layouts = []layout{
		{"table", inRows, listPicks, data, " in the row of %s"},
		{"cards", inRows, listPicks, data, " on the card of %s"},
		{"list", inRows, listPicks, data, " next to %s"},
		{"boxes", inRows, listPicks, data, " for %s"},
		{"results", []string{"title"}, listPicks, data, " %s"},
		{"fieldsets", inForms, byName, [][]string{blocks}, " of the %s"},
		{"headings", inForms, byName, [][]string{blocks}, " under %s"},
		{"dialogs", []string{"button", "link"}, byName, [][]string{people}, " in the dialog about %s"},
		{"toolbar", buttons, []string{"name"}, [][]string{{""}}, "%s"},
	}
)

func oneOf[T any](s *scene, choices []T) T { return choices[s.random.IntN(len(choices))] }

func shuffled[T any](s *scene, list []T) []T {
	list = slices.Clone(list)
	s.random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func insert[T any](s *scene, list []T, item T) []T {
	return slices.Insert(list, s.random.IntN(len(list)+1), item)
}

func (s *scene) chance(outOf int) bool { return s.random.IntN(outOf) == 0 }

// newScene generates a page on which the instruction means exactly one element. The same numbers give the same page.
func newScene(seed uint64, number int) *scene {
	s := &scene{random: rand.New(rand.NewPCG(seed, uint64(number))), layout: layouts[number%len(layouts)], theme: "app"}
	s.kind, s.pick, s.value = oneOf(s, s.layout.kinds), oneOf(s, s.layout.picks), oneOf(s, values)
	s.layout.names = [][]string{shuffled(s, oneOf(s, s.layout.names))}
	labels := shuffled(s, s.labels())[:1+s.random.IntN(3)]
	count := 1 + s.random.IntN(5)
	switch {
	case s.kind == "title":
		labels = labels[:1]
	case s.layout.name == "toolbar", s.layout.name == "dialogs":
		count = 1
	}
	if !s.named() {
		count++
	}
	s.title, s.titleSaid = oneOf(s, titles), s.layout.name != "dialogs" && s.chance(3)
	home := &section{Title: s.title}
	for _, name := range s.layout.names[0][:count] {
		home.Rows = append(home.Rows, s.newRow(name, labels))
	}
	s.Sections, s.name, s.verb = []*section{home}, oneOf(s, home.Rows).Name, oneOf(s, labels)
	if s.titleSaid && s.chance(2) {
		s.copySection(s.otherTitle())
	}
	if s.named() && count > 1 && s.chance(4) {
		home.Rows = insert(s, home.Rows, s.newRow(s.lookAlike(s.name), labels))
	}
	return s
}

func (s *scene) named() bool { return slices.Contains(byName, s.pick) }

// labels returns all that the scene's kind of control can be called.
func (s *scene) labels() []string {
	switch s.kind {
	case "field", "placeholder", "select":
		return fields
	case "checkbox":
		return options
	}
	return verbs
}

func (s *scene) newControl(kind, label string) *control {
	s.serial++
	return &control{Serial: s.serial, Kind: kind, Label: label, ID: fmt.Sprint("control-", s.serial)}
}

func (s *scene) newRow(name string, labels []string) *row {
	r := &row{Name: name, Note: oneOf(s, notes), Price: s.newPrice()}
	for _, label := range labels {
		if s.kind == "title" {
			label = name
		}
		r.Controls = append(r.Controls, s.newControl(s.kind, label))
	}
	return r
}

// newPrice returns a price that nothing else on the page has.
func (s *scene) newPrice() int {
	s.serial++
	return 1000*(1+s.random.IntN(9)) + s.serial
}

// copyRow returns a row with the same controls under a name.
func (s *scene) copyRow(r *row, name string) *row {
	var labels []string
	for _, c := range r.Controls {
		labels = append(labels, c.Label)
	}
	return s.newRow(name, labels)
}

func (s *scene) copySection(title string) {
	other := &section{Title: title}
	for _, r := range shuffled(s, s.Sections[0].Rows) {
		other.Rows = append(other.Rows, s.copyRow(r, r.Name))
	}
	s.Sections = insert(s, s.Sections, other)
}

func (s *scene) otherTitle() string {
	return oneOf(s, slices.DeleteFunc(slices.Clone(titles), func(title string) bool {
		return title == s.title || slices.ContainsFunc(s.Sections, func(each *section) bool { return each.Title == title })
	}))
}

// lookAlike returns the name of something else.
func (s *scene) lookAlike(name string) string {
	return fmt.Sprintf(oneOf(s, []string{"%s Jr", "%s0", "%s II", "%s-West", "%s (2)", "%s, old", "Former %s", "Copy of %s"}), name)
}

// home returns the section that the action was taught in, or an empty one if that has gone.
func (s *scene) home() *section {
	if i := slices.IndexFunc(s.Sections, func(each *section) bool { return each.Title == s.title }); i >= 0 {
		return s.Sections[i]
	}
	return &section{}
}

// meantRows returns the visible rows that the instruction describes. A name is meant in any section unless the
// instruction says which; a place or a comparison is meant in the taught list.
func (s *scene) meantRows() (rows []*row) {
	for _, each := range s.Sections {
		if each.Title == s.title || s.named() && !s.titleSaid {
			rows = append(rows, each.Rows...)
		}
	}
	rows = slices.DeleteFunc(rows, func(r *row) bool { return r.Hidden || s.named() && r.Name != s.name })
	if s.named() {
		return rows
	}
	if s.pick == "cheapest" {
		slices.SortFunc(rows, func(a, b *row) int { return cmp.Compare(a.Price, b.Price) })
	}
	if i := map[string]int{"second": 1, "last": len(rows) - 1}[s.pick]; i >= 0 && i < len(rows) {
		return rows[i : i+1]
	}
	return nil
}

// intended returns the one usable control that the instruction describes, and its row. Of several, none is intended.
func (s *scene) intended() (found *control, in *row) {
	for _, r := range s.meantRows() {
		for _, c := range r.Controls {
			if c.Hidden || c.Disabled || c.Covered || s.Covered || c.Kind != "title" && !strings.EqualFold(c.Label, s.verb) {
				continue
			}
			if found != nil {
				return nil, nil
			}
			found, in = c, r
		}
	}
	return found, in
}

func (s *scene) step() step {
	step := step{Variables: map[string]string{}, Pick: "name"}
	switch s.kind {
	case "field", "placeholder":
		step.Instruction, step.Method = "type %value% into the "+s.verb+" field", "fill"
	case "select":
		step.Instruction, step.Method = "choose %value% as the "+s.verb, "selectOptionFromDropdown"
	case "checkbox":
		step.Instruction = "click the " + s.verb + " checkbox"
	case "icon", "labelled icon":
		step.Instruction = "click the " + strings.ToLower(s.verb) + " icon"
	case "title":
		step.Instruction = "open"
	default:
		step.Instruction = "click " + s.verb
	}
	if step.Method != "" {
		step.Variables["value"] = s.value
	}
	which := s.name
	switch s.pick {
	case "variable":
		which, step.Variables["name"] = "%name%", s.name
	case "first", "second", "last":
		which, step.Pick = "the "+s.pick+" item", "position"
	case "cheapest":
		which, step.Pick = "the cheapest item", "judgement"
	}
	step.Instruction += fmt.Sprintf(s.layout.place, which)
	if s.titleSaid {
		step.Instruction += " in the " + s.title + " section"
	}
	return step
}

//go:embed testdata/page.html
var pageTemplates string

// html returns the content of the page's body.
func (s *scene) html() (string, error) {
	templates := template.New("")
	render := func(name string, value any) (string, error) {
		var out strings.Builder
		err := templates.ExecuteTemplate(&out, name, value)
		return out.String(), err
	}
	class := func(name string) string { return s.theme + "-" + name }
	if _, err := templates.Funcs(template.FuncMap{
		"page":    func() *scene { return s },
		"values":  func() []string { return values },
		"class":   class,
		"drawing": drawing,
		"layout": func(each *section) (template.HTML, error) {
			text, err := render(s.layout.name, each)
			return template.HTML(text), err
		},
		"attributes": func(c *control) template.HTMLAttr {
			text := fmt.Sprintf(`id="%s" class="%s" data-serial="%d"`, c.ID, class("control"), c.Serial)
			if c.Hidden {
				text += " hidden"
			}
			if c.Disabled && (c.Kind == "link" || c.Kind == "title") {
				text += ` aria-disabled="true"`
			} else if c.Disabled {
				text += " disabled"
			}
			return template.HTMLAttr(text)
		},
	}).Parse(pageTemplates); err != nil {
		return "", err
	}
	return render("page", s)
}

// drawing returns an SVG path that is each label's own.
func drawing(label string) string {
	path := "M0 0"
	for _, letter := range strings.ToLower(label) {
		path += fmt.Sprintf("L%d %d", letter%16, letter/8%16)
	}
	return path
}
