package stdlib

import (
	"math"
	"time"

	"github.com/tenure/tenure/lua/internal/calendar"
	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/vm"
)

// osClock gives the process's CPU time. That would tell a sandbox of its neighbours, so there it is
// the time since the state first asked.
func osClock(s *vm.State) vm.Results {
	if isGranted(s, GrantEnvironment) {
		return one(s, vm.Float(s.ReadClock(processTime).Seconds()))
	}
	e := EnvOf(s)
	if e.clockStart.IsZero() {
		e.clockStart = time.Now()
	}
	return one(s, vm.Float(time.Since(e.clockStart).Truncate(time.Microsecond).Seconds()))
}

func zoneOf(s *vm.State) *time.Location {
	if isGranted(s, GrantEnvironment) {
		return calendar.Local()
	}
	return time.UTC
}

func osDifftime(s *vm.State) vm.Results {
	return one(s, vm.Float(float64(s.CheckInt(1))-float64(s.CheckInt(2))))
}

func osDate(s *vm.State) vm.Results {
	s.SetTop(2)
	defaultTo(s, 1, "%c")
	zone, length := zoneOf(s), len(textAt(s, 1))
	format, utc := calendar.CutUTC(textAt(s, 1))
	if utc {
		zone = time.UTC
	}
	t, err := calendar.At(s.OptInt(2, time.Now().Unix()), zone)
	if check(s, err); string(format) == "*t" {
		storeDate(s, push(s, s.Tables().New(0, 9)), calendar.FieldsOf(t))
		return 1
	}
	appendFormat := calendar.AppendFormat
	if s.Compat {
		appendFormat = calendar.AppendCompatFormat
	}
	var b vm.Buffer
	b.Init(s)
	for at := length - len(format); at < length; {
		piece, used, err := appendFormat(scratchOf(s).text[:0], textAt(s, 1)[at:], t)
		if err != nil {
			s.ArgError(1, err.Error())
		}
		at += used
		s.Burn(16 + len(piece))
		b.Add(piece)
	}
	b.Finish()
	return 1
}

// May collect.
func storeDate(s *vm.State, t vm.Slot, f calendar.Fields) {
	names := [...]string{"year", "month", "day", "hour", "min", "sec", "yday", "wday"}
	for i, n := range [...]int64{f.Year, f.Month, f.Day, f.Hour, f.Minute, f.Second, f.YearDay, f.Weekday} {
		s.SetField(s.Get(t), names[i], vm.SmallInt(int(n)))
	}
	s.SetField(s.Get(t), "isdst", vm.Bool(f.Daylight == calendar.DaylightTime))
}

func osTime(s *vm.State) vm.Results {
	if s.Get(1) == vm.Nil {
		return one(s, s.Int(time.Now().Unix()))
	}
	s.Check(1, vm.TypeTable)
	f := calendar.Fields{
		Year: dateField(s, "year", required), Month: dateField(s, "month", required), Day: dateField(s, "day", required),
		Hour: dateField(s, "hour", 12), Minute: dateField(s, "min", 0), Second: dateField(s, "sec", 0),
	}
	if isDaylight := s.Field(s.Get(1), "isdst"); vm.Truthy(isDaylight) {
		f.Daylight = calendar.DaylightTime
	} else if isDaylight != vm.Nil {
		f.Daylight = calendar.StandardTime
	}
	t, err := calendar.Normalize(f, zoneOf(s))
	check(s, err)
	if !s.Compat {
		storeDate(s, 1, calendar.FieldsOf(t))
	}
	return one(s, s.Int(t.Unix()))
}

// required stands for the default of a field that has none.
const required = -1

// May collect.
func dateField(s *vm.State, name string, otherwise int64) int64 {
	v := s.Field(s.Get(1), name)
	n, isInt := s.ToInt(v)
	if f, isNumber := s.ToFloat(v); !isInt && isNumber && s.Compat {
		n, isInt = number.ToInteger(math.Trunc(f))
	}
	switch {
	case v == vm.Nil && otherwise == required:
		s.Errorf("field '%s' missing in date table", name)
	case v == vm.Nil:
		return otherwise
	case !isInt:
		s.Errorf("field '%s' is not an integer", name)
	case !calendar.InBounds(name, n):
		s.Errorf("field '%s' is out-of-bound", name)
	}
	return n
}
