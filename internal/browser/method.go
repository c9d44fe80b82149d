package browser

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/match"
)

// The methods by which an element is operated.
const (
	Click       = "click"
	DoubleClick = "doubleClick"
	RightClick  = "rightClick"
	MiddleClick = "middleClick"
	Tap         = "tap"
	Hover       = "hover"
	Drag        = "drag" // onto another element
	Check       = "check"
	Uncheck     = "uncheck"
	Fill        = "fill"   // replaces a field's text by the argument
	Type        = "type"   // presses a key for each character of the argument
	Press       = "press"  // the argument is a key, such as Enter or Control+a
	Select      = "select" // the argument is an option's label
	Upload      = "upload" // the argument is a file's path

	// These scroll the pane that the element is in, or the page.
	ScrollIntoView = "scrollIntoView"
	ScrollTo       = "scrollTo" // the argument is a percentage
	ScrollBy       = "scrollBy" // the argument is pixels: "X,Y", or "Y"
	Wheel          = "wheel"    // the same, by the mouse's wheel
	NextChunk      = "nextChunk"
	PrevChunk      = "prevChunk"
)

// Methods lists them all.
var Methods = []string{
	Click, DoubleClick, RightClick, MiddleClick, Tap, Hover, Drag, Check, Uncheck, Fill, Type, Press, Select, Upload,
	ScrollIntoView, ScrollTo, ScrollBy, Wheel, NextChunk, PrevChunk,
}

// TakesArgument reports whether a method needs one.
func TakesArgument(method string) bool {
	return slices.Contains([]string{Fill, Type, Press, Select, Upload, ScrollTo, ScrollBy, Wheel}, method)
}

// Scrolls reports whether a method only scrolls.
func Scrolls(method string) bool {
	return slices.Index(Methods, method) >= slices.Index(Methods, ScrollIntoView)
}

// Operation is a method with all that it needs.
type Operation struct {
	Method, Argument string
	Onto             match.Candidate // for Drag
}

// Check refuses an argument that the method cannot take.
func (o Operation) Check() (err error) {
	switch o.Method {
	case Press:
		_, _, err = keyEvents(o.Argument)
	case ScrollTo, ScrollBy, Wheel:
		_, err = o.distance()
	}
	return err
}

// distance returns how far a method scrolls, as scroll.js takes it.
func (o Operation) distance() (params, error) {
	switch o.Method {
	case ScrollIntoView:
		return params{"reveal": true}, nil
	case NextChunk:
		return params{"pages": 1}, nil
	case PrevChunk:
		return params{"pages": -1}, nil
	}
	var numbers []float64
	for part := range strings.SplitSeq(o.Argument, ",") {
		number, err := strconv.ParseFloat(strings.Trim(part, " %px"), 64)
		if numbers = append(numbers, number); err != nil || !(math.Abs(number) < 1e9) || len(numbers) > 2 {
			return nil, fmt.Errorf("%s takes a number, and %q is none", o.Method, o.Argument)
		}
	}
	switch {
	case o.Method == ScrollTo:
		return params{"share": numbers[0] / 100}, nil
	case len(numbers) == 1:
		return params{"x": 0, "y": numbers[0]}, nil
	}
	return params{"x": numbers[0], "y": numbers[1]}, nil
}
