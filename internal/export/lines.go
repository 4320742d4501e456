package export

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Lines writes records one a line, as text or as JSON. The keys are the names of the records' fields
// in snake case, with their units, and so are as stable as those. Text leaves out what is empty or false.
type Lines struct {
	JSON bool
	// Definitions must be given each record first. They name the types and the sites.
	Definitions trace.Definitions

	line []byte
	keys map[reflect.Type][]lineKey
}

type lineKey struct {
	name  string
	index []int
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// Append appends the line for r.
func (l *Lines) Append(dst []byte, r trace.Record) []byte {
	if l.line = dst; l.JSON {
		l.line = fmt.Appendf(l.line, `{"kind":"%v"`, r.Kind())
	} else {
		l.line = append(l.line, r.Kind().String()...)
	}
	l.fields(reflect.ValueOf(r).Elem())
	switch d := &l.Definitions; r := r.(type) {
	case *trace.Stack:
		l.site(r.Type, r.ID)
	case *trace.Allocation:
		l.site(d.Stack(r.Stack).Type, r.Stack)
	case *trace.SiteTotal:
		l.site(d.Stack(r.Stack).Type, r.Stack)
	case *trace.Object:
		l.site(r.Type, r.Stack)
	}
	if l.JSON {
		l.line = append(l.line, '}')
	}
	return append(l.line, '\n')
}

func (l *Lines) site(typ trace.TypeID, stack trace.StackID) {
	l.field("type_name", reflect.ValueOf(l.Definitions.Type(typ).Name))
	l.field("location", reflect.ValueOf(l.Definitions.Location(stack)))
}

func (l *Lines) keysOf(t reflect.Type) []lineKey {
	if l.keys[t] == nil {
		if l.keys == nil {
			l.keys = map[reflect.Type][]lineKey{}
		}
		for _, f := range reflect.VisibleFields(t) {
			if !f.Anonymous && f.Tag.Get("json") != "-" {
				l.keys[t] = append(l.keys[t], lineKey{keyOf(f), f.Index})
			}
		}
	}
	return l.keys[t]
}

func keyOf(f reflect.StructField) string {
	key, t := strings.ToLower(wordStart.ReplaceAllString(f.Name, "${1}_$2")), f.Type
	if t.Kind() == reflect.Array {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return key + "_ns"
	case t == reflect.TypeFor[stats.Bytes]() && !strings.HasSuffix(key, "bytes"):
		return key + "_bytes"
	}
	return key
}

func (l *Lines) fields(v reflect.Value) {
	for _, key := range l.keysOf(v.Type()) {
		l.field(key.name, v.FieldByIndex(key.index))
	}
}

func (l *Lines) separate() {
	if last := l.line[len(l.line)-1]; last == '{' || last == '[' {
		return
	}
	if l.JSON {
		l.line = append(l.line, ',')
	} else {
		l.line = append(l.line, ' ')
	}
}

func (l *Lines) field(key string, v reflect.Value) {
	if kind := v.Kind(); !l.JSON && (kind == reflect.Bool && !v.Bool() || (kind == reflect.String || kind == reflect.Slice) && v.Len() == 0) {
		return
	}
	if l.separate(); l.JSON {
		l.line = append(append(append(l.line, '"'), key...), '"', ':')
	} else {
		l.line = append(append(l.line, key...), '=')
	}
	l.value(v)
}

func (l *Lines) value(v reflect.Value) {
	switch t := v.Type(); {
	case t == reflect.TypeFor[time.Time]():
		l.word(v.Interface().(time.Time).Format(time.RFC3339Nano))
	case t == reflect.TypeFor[trace.ObjectID]() && !l.JSON:
		l.word(trace.ObjectID(v.Uint()).String())
	case t.Kind() == reflect.Uint8: // every enumeration
		l.word(fmt.Sprint(v))
	case v.CanInt():
		l.line = strconv.AppendInt(l.line, v.Int(), 10)
	case v.CanUint():
		l.line = strconv.AppendUint(l.line, v.Uint(), 10)
	case t.Kind() == reflect.Bool:
		l.line = strconv.AppendBool(l.line, v.Bool())
	case t.Kind() == reflect.String && l.JSON:
		quoted, _ := json.Marshal(v.String()) // a string always encodes
		l.line = append(l.line, quoted...)
	case t.Kind() == reflect.String:
		l.line = strconv.AppendQuote(l.line, v.String())
	case t.Kind() == reflect.Struct:
		l.line = append(l.line, '{')
		l.fields(v)
		l.line = append(l.line, '}')
	default:
		l.line = append(l.line, '[')
		for i := range v.Len() {
			l.separate()
			l.value(v.Index(i))
		}
		l.line = append(l.line, ']')
	}
}

// word appends text of Tenure's own, which needs no escapes.
func (l *Lines) word(text string) {
	if l.JSON {
		text = `"` + text + `"`
	}
	l.line = append(l.line, text...)
}
