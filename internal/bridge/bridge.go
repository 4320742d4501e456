// Package bridge lets Tenure's other packages reach what package tenure keeps private, without
// making it part of the public API. Package tenure fills it in as it starts.
package bridge

import "github.com/tenure/tenure/internal/gc"

// Config translates a tenure.Config.
var Config func(config any) gc.Config

// CommandFrame is the Go name of the function within which "tenure run" runs a script.
const CommandFrame = "runner.bottomFrame.call"
