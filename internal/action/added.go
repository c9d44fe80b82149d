package action

import (
	"cmp"
	"errors"

	"github.com/rote/rote/internal/page/added"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/page/records"
)

// AddedRecord keeps an extraction to the record that a write has added. The zero value does not.
type AddedRecord struct {
	Before added.Before
	Known  added.Evidence
}

// MissOfRecord returns the miss of a step that may not have the right record. What says what has become of the step.
func MissOfRecord(what string, doubt error) *Miss {
	return &Miss{Reason: what + ", since " + doubt.Error(), OfRecord: doubt}
}

// concernsFurtherPage reports whether a step has its record, and only doubts what the list's further pages have.
func (m *Miss) concernsFurtherPage() bool {
	return errors.Is(m.OfRecord, added.ErrFurtherPage) || errors.Is(m.OfRecord, records.ErrMoreMatches)
}

// readAdded is read, but it takes no value from an older record. It also returns the page that it has read.
func (e Extract) readAdded(page *dom.Page) (value any, served *recipe.Recipe, from *dom.Page, err error) {
	value, served, err = e.read(page)
	if e.Added.Before == nil || e.Added.Known == "" {
		return value, served, page, err
	}
	var doubt error
	if err == nil {
		if doubt = e.checkAdded(page, served); doubt == nil {
			return value, served, page, nil
		}
		err = MissOfRecord("the value was not read", doubt)
	}
	if e.Schema.Shape.HasList() || errors.Is(doubt, added.ErrFurtherPage) {
		return nil, nil, page, err
	}
	// Of several records with the run's values, only one may be new.
	rest := e.Added.Before.WithoutOld(page)
	if len(rest.Root.Text()) == len(page.Root.Text()) {
		return nil, nil, page, err
	}
	value, served, restErr := e.read(rest)
	if restErr != nil || !served.PicksRow() {
		return nil, nil, page, err
	}
	for _, at := range served.ChosenPlaces(rest, e.Vars) {
		if doubt := e.Added.Before.CheckLeft(page, at); doubt != nil {
			return nil, nil, page, MissOfRecord("the value was not read", doubt)
		}
	}
	return value, served, rest, nil
}

// checkAdded returns nil if some value of a recipe's comes from the new record, or none comes from any.
func (e Extract) checkAdded(page *dom.Page, served *recipe.Recipe) (doubt error) {
	for _, at := range served.ChosenPlaces(page, e.Vars) {
		if record, _ := records.Of(at); record == nil {
			continue
		}
		err := e.Added.Before.Check(e.Added.Known, page, at)
		if err == nil {
			return nil
		}
		doubt = cmp.Or(doubt, err)
	}
	return doubt
}
