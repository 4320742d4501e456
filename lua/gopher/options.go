package lua

import (
	"os"
	"runtime"

	"github.com/tenure/tenure/stats"
)

// Options sets a state up.
type Options struct {
	// CallStackSize bounds the calls under way. The default, 256, stands for as many as the stack has room for.
	CallStackSize int
	// These change nothing, since stacks grow and shrink under the memory limit.
	RegistrySize, RegistryMaxSize, RegistryGrowStep int
	// SkipOpenLibs leaves the libraries to OpenLibs, or to OpenBase and its kin.
	SkipOpenLibs bool
	// IncludeGoStackTrace adds Go's stack to the StackTrace of a panic.
	IncludeGoStackTrace bool
	// MinimizeStackMemory changes nothing.
	MinimizeStackMemory bool

	// MaxHeap is the memory limit, of at least 256 KiB. Zero means TENURE_MAX_HEAP, or else 1 GiB.
	MaxHeap stats.Bytes
}

const defaultCallStackSize = 256

// The defaults of Options.
var (
	CallStackSize    = defaultCallStackSize
	RegistrySize     = 256 * 20
	RegistryGrowStep = 32
)

// Where require looks. A state reads LuaPath and LuaPathDefault as it opens the library package.
var (
	// LuaPath names the environment variable that has package.path, in which ";;" stands for the default.
	LuaPath                        = "LUA_PATH"
	LuaOS, LuaLDir, LuaPathDefault = systemPaths()
	LuaDirSep                      = string(os.PathSeparator)
)

func systemPaths() (system, directory, path string) {
	if runtime.GOOS == "windows" {
		return "windows", `!\lua`, `.\?.lua;!\lua\?.lua;!\lua\?\init.lua`
	}
	const shared = "/usr/local/share/lua/5.1"
	return "unix", shared, "./?.lua;" + shared + "/?.lua;" + shared + "/?/init.lua"
}

var pathVariable, defaultPath = &LuaPath, &LuaPathDefault

// ReadPathsFrom puts two other variables in the place of LuaPath and LuaPathDefault. It is for the
// initialisation of a package that forwards to this one.
func ReadPathsFrom(luaPath, luaPathDefault *string) {
	pathVariable, defaultPath = luaPath, luaPathDefault
}

// These are variables in gopher-lua. Here they cannot change, so an assignment does not compile.
const (
	CompatVarArg    = true
	FieldsPerFlush  = 50
	MaxArrayIndex   = 1 << 26
	MaxTableGetLoop = 100
	LuaExecDir      = "!"
	LuaIgMark       = "-"
	LuaPathMark     = "?"
	LuaPathSep      = ";"
)

// The indices that are not of the stack. See also UpvalueIndex.
const (
	RegistryIndex = -10000
	EnvironIndex  = -10001
	GlobalsIndex  = -10002
)

// MultRet asks a call for all of its results.
const MultRet = -1

// The language and the API that this package has.
const (
	LuaVersion        = "Lua 5.1"
	LNumberBit        = 64
	LNumberScanFormat = "%f"
	PackageName       = "GopherLua"
	PackageVersion    = "0.1"
	PackageAuthors    = "Yusuke Inuzuka"
	PackageCopyRight  = PackageName + " " + PackageVersion + " on Tenure, with the API of " + PackageAuthors
)
