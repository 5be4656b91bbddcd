// Package layering holds the tests that keep the architecture as docs/architecture.md describes it.
package layering

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/isrsim/isrsim/"

// rows lists the packages from the top down. A package imports only from rows
// below its own, and from the folders of its own family.
var rows = [][]string{
	{"cmd", "isrsimtest", "examples", "tools", "internal/e2e"},
	{"internal/console"},
	{"internal/class"},
	{"internal/app"},
	{"internal/trial", "internal/web", "internal/scenario"},
	{"internal/command"},
	{"internal/api"},
	{"internal/rig", "internal/record", "internal/capture"},
	{"internal/terminal", "internal/snmp", "internal/syslog", "internal/umad", "internal/script"},
	{"cli"},
	{"internal/labfile"},
	{"internal/twin", "internal/collect"},
	{"internal/topofile"},
	{"internal/i2c"},
	{"internal/lab"},
	{"chassis"},
	{"boards", "internal/firmware"},
	{"internal/flash"},
	{"sma", "internal/sm", "internal/hoststack"},
	{"internal/fabric", "sensors"},
	{"hwprofiles", "internal/event", "internal/loop", "internal/redact"},
	{"internal/yamlfile", "internal/names", "internal/labdir"},
	{"internal/mad", "internal/sim", "internal/suggest", "internal/text", "internal/testenv", "internal/outbox", "internal/wholefile", "internal/clibrary", "internal/accept"},
	{"internal/input"},
}

// model lists the packages that live inside the world.
var model = []string{
	"internal/lab", "chassis", "boards", "sma", "internal/sm", "internal/hoststack",
	"internal/fabric", "sensors", "internal/event", "internal/mad", "internal/sim", "internal/input",
}

func family(pkg string) (name string, row int) {
	for row, names := range rows {
		for _, name := range names {
			if pkg == name || strings.HasPrefix(pkg, name+"/") {
				return name, row
			}
		}
	}
	return "", -1
}

// eachSource visits every Go file that is not a test.
func eachSource(t *testing.T, visit func(name string, file *ast.File)) {
	t.Helper()
	const root = "../.."
	visited := 0
	err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err == nil {
			visited++
			visit(strings.TrimPrefix(filepath.ToSlash(name), root+"/"), file)
		}
		return err
	})
	if err != nil || visited == 0 {
		t.Fatalf("read %d files: %v", visited, err)
	}
}

func TestImportsPointDownwards(t *testing.T) {
	eachSource(t, func(name string, file *ast.File) {
		own, ownRow := family(path.Dir(name))
		if ownRow < 0 {
			t.Errorf("%s is in no row", name)
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			other, row := family(imported)
			switch {
			case !ours || other == own:
			case row <= ownRow:
				t.Errorf("%s imports %s, which is not below it", name, imported)
			case own == "cli" && slices.Contains([]string{"internal/lab", "internal/labfile", "internal/topofile"}, other):
				t.Errorf("%s imports %s: firmware sees one chassis, never the room", name, imported)
			case own == "internal/sm" && !slices.Contains([]string{"internal/mad", "internal/sim", "internal/event"}, other):
				t.Errorf("%s imports %s: the SM may learn only through MADs", name, imported)
			}
		}
	})
}

func TestModelIsRepeatable(t *testing.T) {
	forbidden := []string{
		"time.Now", "time.Since", "time.Sleep", "time.After", "time.AfterFunc", "time.NewTimer", "time.NewTicker",
		"sync.Mutex", "sync.RWMutex", "rand.IntN", "rand.N", "rand.Float64", "rand.Uint64", "rand.Shuffle", "rand.Perm",
	}
	eachSource(t, func(name string, file *ast.File) {
		if own, _ := family(path.Dir(name)); !slices.Contains(model, own) {
			return
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.GoStmt:
				t.Errorf("%s starts a goroutine", name)
			case *ast.SelectorExpr:
				if pkg, named := node.X.(*ast.Ident); named && slices.Contains(forbidden, pkg.Name+"."+node.Sel.Name) {
					t.Errorf("%s uses %s.%s", name, pkg.Name, node.Sel.Name)
				}
			}
		}
	})
}
