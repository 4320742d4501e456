package report_test

import (
	"bytes"
	"testing"

	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/trace"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// traceOf encodes the records that describe gives it.
func traceOf(describe func(write func(...trace.Record))) []byte {
	var data bytes.Buffer
	w := trace.NewWriter(&data)
	describe(func(records ...trace.Record) {
		for _, r := range records {
			check(w.Write(r))
		}
	})
	check(w.Close())
	return data.Bytes()
}

func pageOf(t *testing.T, data []byte, snapshot int) *report.Page {
	file := must(analyser.OpenAt(t.Context(), "app.trace", bytes.NewReader(data), int64(len(data)), analyser.Options{}))
	return must(report.FromFile(t.Context(), file, snapshot))
}

func htmlOf(page *report.Page) string {
	var html bytes.Buffer
	check(page.Write(&html))
	return html.String()
}
