package calendar

import (
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/tenure/tenure/lua/internal/recorded"
)

func TestCalendarMatchesReference(t *testing.T) {
	local, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	recorded.Check(t, "date", func(c recorded.Case) (string, error) {
		format, utc := CutUTC([]byte(c[0]))
		moment, err := At(c.Int(1), map[bool]*time.Location{true: time.UTC, false: local}[utc])
		if err != nil {
			return "", err
		}
		out, _, err := AppendFormat(nil, format, moment)
		return string(out), err
	})
	recorded.Check(t, "time", func(c recorded.Case) (string, error) {
		moment, err := Normalize(Fields{Year: c.Int(0), Month: c.Int(1), Day: c.Int(2), Hour: c.Int(3), Daylight: Daylight(c.Int(4))}, local)
		f := FieldsOf(moment)
		return fmt.Sprintf("%d,%d,%d,%d,%d,%d,%d,%t", moment.Unix(), f.Year, f.Month, f.Day, f.Hour, f.YearDay, f.Weekday, f.Daylight == DaylightTime), err
	})
}

func TestYearsBeyondCAreRefused(t *testing.T) {
	_, dateErr := At(1<<60, time.UTC)
	_, timeErr := Normalize(Fields{Year: maxYear, Month: 13, Day: 1}, time.UTC)
	if dateErr == nil || timeErr == nil || !InBounds("year", maxYear) || InBounds("year", maxYear+1) {
		t.Error(dateErr, timeErr)
	}
}
