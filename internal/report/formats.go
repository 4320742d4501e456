package report

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

// The most characters that the page shows of a name, and of a path or a sentence.
const (
	maxName = 120
	maxText = 400
)

var formats = template.FuncMap{
	"name":     func(s string) string { return shown(s, maxName) },
	"text":     func(s string) string { return shown(s, maxText) },
	"grouped":  graph.Grouped,
	"count":    func(n int) string { return graph.Grouped(int64(n)) },
	"quantity": graph.Quantity,
	"duration": duration,
	"percent":  percent,
	"share":    share[stats.Bytes],
	"width":    func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
}

// shown escapes the control characters of a guest's text, and cuts its middle if it is too long.
func shown(text string, most int) string {
	text = graph.Printable(text)
	if len(text) <= most {
		return text
	}
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2+1:])
}

// share gives part/whole, within 0 and 1.
func share[N ~int64](part, whole N) float64 {
	if whole <= 0 {
		return 0
	}
	return min(max(float64(part)/float64(whole), 0), 1)
}

func percent(share float64) string {
	if share > 0 && share < 0.001 {
		return "<0.1%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}

func duration(d time.Duration) string {
	switch {
	case d == 0:
		return "–"
	case d < time.Microsecond:
		return "<1 µs"
	case d < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d.Round(100*time.Microsecond) < time.Second:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d.Round(10*time.Millisecond) < time.Minute:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	d = d.Round(time.Second)
	var parts []string
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{time.Hour, "h"}, {time.Minute, "min"}, {time.Second, "s"}} {
		if d >= unit.size {
			parts, d = append(parts, fmt.Sprintf("%d %s", d/unit.size, unit.name)), d%unit.size
		}
	}
	return strings.Join(parts, " ")
}
