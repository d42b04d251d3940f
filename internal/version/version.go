// Package version holds the release number that both binaries report.
package version

// Number is the release of this source tree.
const Number = "0.1.0"
