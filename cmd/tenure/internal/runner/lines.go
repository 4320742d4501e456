package runner

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
)

// errLineDropped is Ctrl-C at a prompt.
var errLineDropped = errors.New("line dropped")

// lineReader reads the REPL's lines, until the run is stopped.
type lineReader interface {
	read(prompt string) (string, error)
	close()
}

func newLineReader(run context.Context, show func(string)) lineReader {
	plain := plainLines{run, show}
	cooked, err := liner.TerminalMode()
	if width, _, _ := term.GetSize(int(os.Stdout.Fd())); err != nil || width <= 0 || !liner.TerminalSupported() {
		return plain
	}
	e := &editor{plainLines: plain, line: liner.NewLiner(), cooked: cooked}
	if e.raw, err = liner.TerminalMode(); err != nil {
		e.close()
		return plain
	}
	e.line.SetCtrlCAborts(true)
	e.line.SetMultiLineMode(true)
	e.loadHistory()
	return e
}

// plainLines reads no further than the end of the line: what follows may be for io.read.
type plainLines struct {
	run  context.Context
	show func(string)
}

func (plainLines) close() {}

func (p plainLines) read(prompt string) (string, error) {
	p.show(prompt)
	return outfile.Abandonable(p.run, 0, readLine)
}

func readLine() (string, error) {
	var line []byte
	for c := make([]byte, 1); ; line = append(line, c[0]) {
		_, err := io.ReadFull(os.Stdin, c)
		if err != nil && len(line) == 0 {
			return "", err
		} else if err != nil || c[0] == '\n' {
			return strings.TrimSuffix(string(line), "\r"), nil
		}
	}
}

// editor has the terminal raw only at a prompt, so that scripts find it as usual.
type editor struct {
	plainLines
	line        *liner.State
	cooked, raw liner.ModeApplier
	historyPath string
}

func (e *editor) read(prompt string) (string, error) {
	if err := e.raw.ApplyMode(); err != nil {
		return "", err
	}
	defer e.restoreTerminal()
	// The editor must know the prompt's width.
	if i := strings.LastIndexByte(prompt, '\n'); i >= 0 {
		e.show(prompt[:i+1])
		prompt = prompt[i+1:]
	}
	line, err := outfile.Abandonable(e.run, 0, func() (string, error) { return e.line.Prompt(strings.Map(printableOnly, prompt)) })
	if errors.Is(err, liner.ErrPromptAborted) {
		return "", errLineDropped
	}
	if strings.TrimSpace(line) != "" {
		e.line.AppendHistory(line)
	}
	return line, err
}

func printableOnly(r rune) rune {
	if unicode.Is(unicode.C, r) {
		return -1
	}
	return r
}

func (e *editor) restoreTerminal() { _ = e.cooked.ApplyMode() } // it fails only if the terminal is gone

// History is a convenience: where it cannot be read or written, the REPL does without.
func (e *editor) loadHistory() {
	dir, err := os.UserCacheDir()
	if err != nil {
		return
	}
	e.historyPath = filepath.Join(dir, "tenure", "history")
	if text, err := os.ReadFile(e.historyPath); err == nil {
		_, _ = e.line.ReadHistory(strings.NewReader(string(text)))
	}
}

func (e *editor) close() {
	var text strings.Builder
	if n, _ := e.line.WriteHistory(&text); n > 0 && e.historyPath != "" && os.MkdirAll(filepath.Dir(e.historyPath), 0o700) == nil {
		_ = outfile.Write(e.historyPath, outfile.Bytes([]byte(text.String())))
	}
	_ = e.line.Close()
}
