package sheet

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// Inert puts an apostrophe wherever a spreadsheet could begin a formula in a cell. One that splits at semicolons or tabs
// begins cells and rows inside it too. A plain number stays as it is.
func Inert(cell string) string {
	if strings.HasPrefix(cell, "-") && json.Valid([]byte(cell)) {
		return cell
	}
	var backward []rune
	formula := false // begins here, apart from what a spreadsheet skips
	for _, r := range slices.Backward([]rune(cell)) {
		if formula && strings.ContainsRune(";\t\r\n", r) {
			backward, formula = append(backward, '\''), false
		}
		backward = append(backward, r)
		formula = strings.ContainsRune("=+-@＝＋－＠", r) || formula && (r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r))
	}
	if formula {
		backward = append(backward, '\'')
	}
	slices.Reverse(backward)
	return string(backward)
}
