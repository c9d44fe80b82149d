// Package e2e holds the end-to-end tests. They drive Rote through its Go API, with a real Chromium, Python and
// database, against sites that they serve on loopback. Only the model is scripted. Start with harness_test.go.
package e2e
