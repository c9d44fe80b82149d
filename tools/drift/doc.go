// Package drift tests that a cached action reaches the intended element or none, on generated pages that are mutated
// and on two releases of a real site.
package drift
