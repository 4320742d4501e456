// Package calendar is os.date and os.time: C's strftime in the C locale, localtime and mktime.
//
// For os.date, take the time At a zone (CutUTC says which), then either its FieldsOf, for "*t", or
// AppendFormat until the format is used up. For os.time, Normalize the table's fields and store
// FieldsOf the result back. The zone is the caller's choice, so a sandbox need not show the host's.
package calendar

import (
	"errors"
	"math"
	"time"
)

// The years are those of C's struct tm.
const (
	minYear = math.MinInt32 + 1900
	maxYear = math.MaxInt32 + 1900
)

var (
	errDateRange = errors.New("date result cannot be represented in this installation")
	errTimeRange = errors.New("time result cannot be represented in this installation")
)

// Daylight is the field isdst.
type Daylight uint8

// The values of isdst: nil, false and true.
const (
	DaylightUnknown Daylight = iota
	StandardTime
	DaylightTime
)

// Fields is a date table, in Lua's numbering. Normalize ignores YearDay and Weekday.
type Fields struct {
	Year, Month, Day, Hour, Minute, Second int64
	YearDay, Weekday                       int64
	Daylight                               Daylight
}

// InBounds reports whether os.time accepts the value for the named field. If not, the error is
// "field 'NAME' is out-of-bound".
func InBounds(name string, value int64) bool {
	switch name {
	case "year":
		value -= 1900
	case "month":
		value--
	}
	return value == int64(int32(value))
}

// CutUTC removes the '!' that asks for UTC.
func CutUTC(format []byte) (rest []byte, utc bool) {
	if len(format) > 0 && format[0] == '!' {
		return format[1:], true
	}
	return format, false
}

// At returns the time that many seconds after the epoch.
func At(seconds int64, zone *time.Location) (time.Time, error) {
	t := time.Unix(seconds, 0).In(zone)
	if year := int64(t.Year()); seconds < -1<<57 || seconds > 1<<57 || year < minYear || year > maxYear {
		return time.Time{}, errDateRange
	}
	return t, nil
}

// FieldsOf takes t apart.
func FieldsOf(t time.Time) Fields {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return Fields{
		int64(year), int64(month), int64(day), int64(hour), int64(minute), int64(second),
		int64(t.YearDay()), int64(t.Weekday()) + 1, daylightOf(t),
	}
}

func daylightOf(t time.Time) Daylight {
	if t.IsDST() {
		return DaylightTime
	}
	return StandardTime
}

// Normalize returns the time that f names. Its fields must be InBounds, but may exceed their usual
// ranges. As in C, the second before the epoch is an error.
func Normalize(f Fields, zone *time.Location) (time.Time, error) {
	wall := time.Date(int(f.Year), time.Month(f.Month), int(f.Day), int(f.Hour), int(f.Minute), int(f.Second), 0, time.UTC).Unix()
	t, err := At(wall-offsetFor(wall, f.Daylight, zone), zone)
	if err != nil || t.Unix() == -1 {
		return time.Time{}, errTimeRange
	}
	return t, nil
}

func offsetOf(t time.Time) int64 {
	_, offset := t.Zone()
	return int64(offset)
}

// offsetFor chooses the offset from UTC at which to read a wall-clock time. A time that is skipped
// or repeated takes the offset from before the change, unless wanted says otherwise.
func offsetFor(wall int64, wanted Daylight, zone *time.Location) int64 {
	const hour, day = 3600, 24 * 3600
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0).In(zone) }
	holds := func(t time.Time) bool { return offsetOf(at(wall-offsetOf(t))) == offsetOf(t) }
	t := at(wall - day)
	if later := at(wall + day); !holds(t) && holds(later) {
		t = later
	}
	if wanted == DaylightUnknown || wanted == daylightOf(t) {
		return offsetOf(t)
	}
	// Borrow the offset of the nearest period of the wanted kind, or else assume an hour's difference.
	for distance := int64(day); distance < 7*365*day; distance += 7 * day {
		for _, near := range [...]time.Time{at(wall - distance), at(wall + distance)} {
			if daylightOf(near) == wanted {
				return offsetOf(near)
			}
		}
	}
	if wanted == DaylightTime {
		return offsetOf(t) + hour
	}
	return offsetOf(t) - hour
}
