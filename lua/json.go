package lua

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tenure/tenure/lua/internal/vm"
)

// FromJSON makes the value of a JSON text. Objects keep their order, and arrays are marked as ValueOf
// marks them. A number without a point or an exponent is an integer, if it fits in 64 signed bits.
func (s *State) FromJSON(text []byte, options ...ConvertOption) (v Value, err error) {
	err = s.do(func() {
		s.pushJSON(bytes.TrimPrefix(text, []byte("\uFEFF")), absentValue(options), 0)
		v = s.wrap(s.vm.Pop())
	})
	return v, err
}

// May collect.
func (s *State) pushJSON(text []byte, absent vm.Value, depth int) {
	if !json.Valid(text) {
		err := json.Unmarshal(text, new(struct{}))
		if strings.HasSuffix(err.Error(), "exceeded max depth") { // encoding/json gives its own limit no type
			s.vm.Abort(errTooDeep)
		}
		s.vm.Abort(fmt.Errorf("lua: bad JSON: %w", err))
	}
	s.vm.BurnBytes(32 * len(text))
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	s.pushTokens(tokens, absent, depth)
}

// pushTokens reads valid JSON, in which Token finds no error. May collect.
func (s *State) pushTokens(tokens *json.Decoder, absent vm.Value, depth int) {
	m := s.vm
	token, _ := tokens.Token()
	switch token := token.(type) {
	case nil:
		m.Push(absent)
	case bool:
		m.Push(vm.Bool(token))
	case string:
		m.Push(m.String(token))
	case json.Number:
		if n, err := token.Int64(); err == nil {
			m.Push(m.Int(n))
		} else {
			f, _ := token.Float64() // one that is too large is infinite, as in Lua's source
			m.Push(vm.Float(f))
		}
	case json.Delim:
		if s.descend(depth + 1); token == '[' {
			s.pushList(0)
		} else {
			m.Push(m.NewTable(0, 0))
		}
		for i := 1; tokens.More(); i++ {
			if s.pushTokens(tokens, absent, depth+1); token == '[' {
				s.storeItem(i)
			} else {
				s.pushTokens(tokens, absent, depth+1)
				s.storeEntry()
			}
		}
		_, _ = tokens.Token()
	}
}

// MarshalJSON gives v as JSON, without metamethods. Tables are arrays or objects as for Decode, and
// an object's keys are in the order of next. A float has a point or an exponent. What JSON cannot
// hold is ErrWrongType: a function, a userdata, a coroutine, NaN, infinity, or a string that is not UTF-8.
func (v Value) MarshalJSON() (text []byte, err error) {
	if v.state == nil {
		return appendPlainJSON(nil, v)
	}
	err = v.read(func(r *reader, object vm.Value) (err error) {
		text, err = r.appendJSON(nil, object)
		return err
	})
	if err != nil {
		return nil, err
	}
	return text, nil
}

func appendPlainJSON(dst []byte, v Value) ([]byte, error) {
	switch {
	case v.IsNil() || v.IsNull():
		return append(dst, "null"...), nil
	case v.IsInt():
		return strconv.AppendInt(dst, int64(v.word), 10), nil
	case v.Type() == TypeUserdata:
		return dst, wrongType("data", TypeUserdata)
	case v.Type() == TypeString && !utf8.ValidString(v.plainText()):
		return dst, fmt.Errorf("%w: JSON cannot hold a string that is not UTF-8", ErrWrongType)
	}
	f, _ := v.Float()
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return dst, fmt.Errorf("%w: JSON cannot hold %v", ErrWrongType, v)
	}
	text, err := json.Marshal(v.plain())
	if dst = append(dst, text...); v.Type() == TypeNumber && !bytes.ContainsAny(text, ".e") {
		dst = append(dst, ".0"...)
	}
	return dst, err
}

// appendPlain counts what escapes add to a string, which can make it six times as long.
func (r *reader) appendPlain(dst []byte, v Value) ([]byte, error) {
	start := len(dst)
	dst, err := appendPlainJSON(dst, v)
	if err == nil && v.Type() == TypeString {
		if added := len(dst) - start - len(`""`) - len(v.plainText()); added > 0 {
			err = r.count(added)
		}
	}
	return dst, err
}

func (r *reader) appendJSON(dst []byte, v vm.Value) ([]byte, error) {
	plain, ok, err := r.scalar(v)
	switch {
	case err != nil:
		return dst, err
	case ok:
		return r.appendPlain(dst, plain)
	case !r.s.vm.IsTable(v):
		return dst, wrongType("data", types[r.s.vm.Type(v)])
	}
	if length, ok := r.asArray(v); ok {
		return r.appendArray(dst, v, length)
	}
	dst = append(dst, '{')
	err = r.each(v, func(key, item vm.Value) error {
		text, err := r.keyText(v, key)
		if err == nil {
			dst, err = r.appendPlain(dst, String(text))
		}
		if err == nil {
			dst, err = r.appendJSON(append(dst, ':'), item)
		}
		dst = append(dst, ',')
		return err
	})
	return append(bytes.TrimSuffix(dst, []byte(",")), '}'), err
}

func (r *reader) appendArray(dst []byte, table vm.Value, length int) (_ []byte, err error) {
	if err := r.enter(table); err != nil {
		return dst, err
	}
	dst = append(dst, '[')
	for i := 1; i <= length; i++ {
		r.at(vm.SmallInt(i))
		if dst, err = r.appendJSON(dst, r.s.vm.RawGetInt(table, int64(i))); err != nil {
			return dst, err
		}
		dst = append(dst, ',')
	}
	r.leave()
	return append(bytes.TrimSuffix(dst, []byte(",")), ']'), nil
}
