package cli

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"
)

// Progress keeps one line of stderr up to date during long work, if that is a terminal.
type Progress struct {
	next  time.Time
	shown bool
}

// NewProgress stays quiet for work that takes under half a second.
func NewProgress() *Progress { return &Progress{next: time.Now().Add(500 * time.Millisecond)} }

// Reporter gives nil if nobody is watching.
func (p *Progress) Reporter() func(phase string, done float64) {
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

func (p *Progress) Erase() {
	if p.shown {
		p.shown = false
		fmt.Fprintf(os.Stderr, "\r%*s\r", progressWidth, "")
	}
}
