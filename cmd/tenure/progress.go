package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"
)

// progress keeps one line of stderr up to date during long work, if that is a terminal.
type progress struct {
	next  time.Time
	shown bool
}

// newProgress stays quiet for work that takes under half a second.
func newProgress() *progress { return &progress{next: time.Now().Add(500 * time.Millisecond)} }

// reporter gives nil if nobody is watching.
func (p *progress) reporter() func(phase string, done float64) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return func(phase string, done float64) {
		if now := time.Now(); now.After(p.next) {
			p.next, p.shown = now.Add(100*time.Millisecond), true
			fmt.Fprintf(os.Stderr, "\r%-*s", progressWidth, fmt.Sprintf("%s: %.0f%%", phase, 100*done))
		}
	}
}

const progressWidth = 39

func (p *progress) erase() {
	if p.shown {
		p.shown = false
		fmt.Fprintf(os.Stderr, "\r%*s\r", progressWidth, "")
	}
}
