//go:build tenurecheck

package object

// Checked tells whether the build looks for stale references.
const Checked = true
