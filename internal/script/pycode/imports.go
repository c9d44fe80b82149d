package pycode

import "slices"

// Header returns the statements that open a module: its docstring and its first imports. The body is all the others.
func (m *Module) Header() (header, body []*Node) {
	statements := m.Statements()
	end := 0
	for end < len(statements) && (statements[end].Is("Import", "ImportFrom") || end == 0 && isDocstring(statements[end])) {
		end++
	}
	// The two must not share a line, as they do in "import json; data = []".
	for end > 0 && end < len(statements) && !m.BeginsLine(statements[end]) {
		end--
	}
	return statements[:end], statements[end:]
}

func isDocstring(statement *Node) bool {
	_, isText := statement.Child("value").Text()
	return statement.Is("Expr") && isText
}

// WithImports returns the source with all of these imports in its header. Names join an import of their module if that
// stands on one line, and otherwise get a line of their own. The module must have a statement.
func (m *Module) WithImports(wanted ...Import) string {
	source := m.Source
	var added []Statement
	extended := false
	for _, each := range wanted {
		missing, isMissing := m.missing(each)
		if !isMissing {
			continue
		}
		if known := m.importToExtend(missing); known != nil && !extended {
			source = m.Source[:m.offset(known.Start)] + formatImport(extend(known, missing)) + m.Source[m.offset(known.End):]
			extended = true
		} else {
			added = append(added, missing)
		}
	}
	// No import that was extended lies before this place, so its offset still holds.
	place := m.offset(Position{Line: m.lineForImports()})
	return source[:place] + Print(added...) + source[place:]
}

// missing returns the part of an import that the header lacks, and whether there is one.
func (m *Module) missing(wanted Import) (Import, bool) {
	header, _ := m.Header()
	names := slices.Clone(wanted.Names)
	for _, statement := range header {
		for _, imported := range statement.List("names") {
			switch {
			case imported.Alias != "":
			case len(wanted.Names) == 0 && statement.Is("Import") && imported.Name == wanted.Module:
				return Import{}, false
			case statement.Is("ImportFrom") && statement.Name == wanted.Module:
				names = slices.DeleteFunc(names, func(name string) bool { return imported.Name == name || imported.Name == "*" })
			}
		}
	}
	return Import{Module: wanted.Module, Names: names}, len(wanted.Names) == 0 || len(names) > 0
}

// importToExtend returns an import in the header to which the names can be added, or nil. One that covers several lines
// may have comments among its names.
func (m *Module) importToExtend(wanted Import) *Node {
	header, _ := m.Header()
	for _, statement := range header {
		fromModule := len(wanted.Names) > 0 && statement.Is("ImportFrom") && statement.Name == wanted.Module
		if fromModule && statement.Start.Line == statement.End.Line && statement.Start.Line >= m.lineForImports() {
			return statement
		}
	}
	return nil
}

func extend(known *Node, wanted Import) Import {
	names := slices.Clone(wanted.Names)
	for _, imported := range known.List("names") {
		if imported.Alias == "" {
			names = append(names, imported.Name)
		} else {
			names = append(names, imported.Name+" as "+imported.Alias)
		}
	}
	slices.Sort(names)
	return Import{Module: wanted.Module, Names: names}
}

// lineForImports returns the first line before which Python allows an import.
func (m *Module) lineForImports() int {
	statements := m.Statements()
	for i, statement := range statements {
		mustComeFirst := i == 0 && isDocstring(statement) || statement.Is("ImportFrom") && statement.Name == "__future__"
		if !mustComeFirst && m.BeginsLine(statement) {
			return FirstLine(statement)
		}
	}
	return FirstLine(statements[0])
}
