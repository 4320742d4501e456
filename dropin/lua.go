// Package lua takes the place of gopher-lua, and forwards to github.com/tenure/tenure/lua/gopher, which
// has the documentation:
//
//	go mod edit -replace github.com/yuin/gopher-lua=github.com/tenure/tenure/dropin@latest
//	go mod tidy
package lua

import (
	gopher "github.com/tenure/tenure/lua/gopher"
	"github.com/tenure/tenure/lua/gopher/ast"
)

// The types.
type (
	ApiError      = gopher.ApiError
	ApiErrorType  = gopher.ApiErrorType
	CompileError  = gopher.CompileError
	Debug         = gopher.Debug
	FunctionProto = gopher.FunctionProto
	Global        = gopher.Global
	LBool         = gopher.LBool
	LChannel      = gopher.LChannel
	LFunction     = gopher.LFunction
	LGFunction    = gopher.LGFunction
	LNilType      = gopher.LNilType
	LNumber       = gopher.LNumber
	LState        = gopher.LState
	LString       = gopher.LString
	LTable        = gopher.LTable
	LUserData     = gopher.LUserData
	LValue        = gopher.LValue
	LValueType    = gopher.LValueType
	Options       = gopher.Options
	P             = gopher.P
	ResumeState   = gopher.ResumeState
	Upvalue       = gopher.Upvalue
)

// The constants.
const (
	ApiErrorSyntax = gopher.ApiErrorSyntax
	ApiErrorFile   = gopher.ApiErrorFile
	ApiErrorRun    = gopher.ApiErrorRun
	ApiErrorError  = gopher.ApiErrorError
	ApiErrorPanic  = gopher.ApiErrorPanic

	LTNil      = gopher.LTNil
	LTBool     = gopher.LTBool
	LTNumber   = gopher.LTNumber
	LTString   = gopher.LTString
	LTFunction = gopher.LTFunction
	LTUserData = gopher.LTUserData
	LTThread   = gopher.LTThread
	LTTable    = gopher.LTTable
	LTChannel  = gopher.LTChannel

	ResumeOK    = gopher.ResumeOK
	ResumeYield = gopher.ResumeYield
	ResumeError = gopher.ResumeError

	BaseLibName      = gopher.BaseLibName
	LoadLibName      = gopher.LoadLibName
	TabLibName       = gopher.TabLibName
	IoLibName        = gopher.IoLibName
	OsLibName        = gopher.OsLibName
	StringLibName    = gopher.StringLibName
	MathLibName      = gopher.MathLibName
	DebugLibName     = gopher.DebugLibName
	ChannelLibName   = gopher.ChannelLibName
	CoroutineLibName = gopher.CoroutineLibName

	RegistryIndex = gopher.RegistryIndex
	EnvironIndex  = gopher.EnvironIndex
	GlobalsIndex  = gopher.GlobalsIndex
	MultRet       = gopher.MultRet

	VarArgHasArg   = gopher.VarArgHasArg
	VarArgIsVarArg = gopher.VarArgIsVarArg
	VarArgNeedsArg = gopher.VarArgNeedsArg

	CompatVarArg    = gopher.CompatVarArg
	FieldsPerFlush  = gopher.FieldsPerFlush
	MaxArrayIndex   = gopher.MaxArrayIndex
	MaxTableGetLoop = gopher.MaxTableGetLoop
	LuaExecDir      = gopher.LuaExecDir
	LuaIgMark       = gopher.LuaIgMark
	LuaPathMark     = gopher.LuaPathMark
	LuaPathSep      = gopher.LuaPathSep

	LuaVersion        = gopher.LuaVersion
	LNumberBit        = gopher.LNumberBit
	LNumberScanFormat = gopher.LNumberScanFormat
	PackageName       = gopher.PackageName
	PackageVersion    = gopher.PackageVersion
	PackageAuthors    = gopher.PackageAuthors
	PackageCopyRight  = gopher.PackageCopyRight
)

// The variables.
var (
	LNil             = gopher.LNil
	LTrue            = gopher.LTrue
	LFalse           = gopher.LFalse
	CallStackSize    = gopher.CallStackSize
	RegistrySize     = gopher.RegistrySize
	RegistryGrowStep = gopher.RegistryGrowStep
	LuaPath          = gopher.LuaPath
	LuaPathDefault   = gopher.LuaPathDefault
	LuaOS            = gopher.LuaOS
	LuaLDir          = gopher.LuaLDir
	LuaDirSep        = gopher.LuaDirSep
)

func init() { gopher.ReadPathsFrom(&LuaPath, &LuaPathDefault) }

// NewState makes a state, with this package's variables for defaults.
func NewState(opts ...Options) *LState {
	var o Options
	if len(opts) > 0 {
		o = opts[0]
	}
	if o.CallStackSize < 1 {
		o.CallStackSize = CallStackSize
	}
	if o.RegistrySize < 1 {
		o.RegistrySize = RegistrySize
	}
	return gopher.NewState(o)
}

func Compile(chunk []ast.Stmt, name string) (*FunctionProto, error) {
	return gopher.Compile(chunk, name)
}

func UpvalueIndex(i int) int { return gopher.UpvalueIndex(i) }

func LVAsBool(v LValue) bool          { return gopher.LVAsBool(v) }
func LVAsNumber(v LValue) LNumber     { return gopher.LVAsNumber(v) }
func LVAsString(v LValue) string      { return gopher.LVAsString(v) }
func LVCanConvToString(v LValue) bool { return gopher.LVCanConvToString(v) }
func LVIsFalse(v LValue) bool         { return gopher.LVIsFalse(v) }

func OpenBase(L *LState) int      { return gopher.OpenBase(L) }
func OpenChannel(L *LState) int   { return gopher.OpenChannel(L) }
func OpenCoroutine(L *LState) int { return gopher.OpenCoroutine(L) }
func OpenDebug(L *LState) int     { return gopher.OpenDebug(L) }
func OpenIo(L *LState) int        { return gopher.OpenIo(L) }
func OpenMath(L *LState) int      { return gopher.OpenMath(L) }
func OpenOs(L *LState) int        { return gopher.OpenOs(L) }
func OpenPackage(L *LState) int   { return gopher.OpenPackage(L) }
func OpenString(L *LState) int    { return gopher.OpenString(L) }
func OpenTable(L *LState) int     { return gopher.OpenTable(L) }
