// Package layering holds the tests that keep the architecture as docs/maintainers/architecture.md describes it.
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

// rows lists the folders from the top down. A package imports only from its own
// folder, and from the rows below.
var rows = [][]string{
	{"cmd", "isrsimtest", "examples", "tools", "internal/test"},
	{"internal/app"},
	{"internal/verdict"},
	{"internal/control"},
	{"internal/files"},
	{"internal/firmware"},
	{"internal/access"},
	{"cli"},
	{"internal/lab"},
	{"internal/flash/redact"},
	{"internal/firmware/card"},
	{"chassis"},
	{"boards", "internal/flash"},
	{"sma"},
	{"sensors", "hwprofiles"},
	{"internal/ib"},
	{"internal/sim"},
	{"internal/base"},
}

// model lists the packages that hold the emulated hardware and firmware.
var model = []string{"internal/lab", "chassis", "boards", "sma", "internal/ib", "sensors", "internal/sim"}

// within reports whether pkg is one of the folders, or lies below one.
func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") })
}

// family returns the longest of the listed folders that holds a package.
func family(pkg string) (name string, row int) {
	row = -1
	for index, folders := range rows {
		for _, folder := range folders {
			if within(pkg, folder) && len(folder) > len(name) {
				name, row = folder, index
			}
		}
	}
	return name, row
}

// eachSource visits every Go file that is not a test.
func eachSource(t *testing.T, visit func(name string, file *ast.File)) {
	t.Helper()
	const root = "../../.."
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
			case !ours:
			case other != own && row <= ownRow:
				t.Errorf("%s imports %s, which is not below it", name, imported)
			case own == "cli" && within(imported, "internal/lab", "internal/files"):
				t.Errorf("%s imports %s: firmware sees one chassis, never the room", name, imported)
			case within(name, "internal/ib/sm") && !within(imported, "internal/ib/sm", "internal/ib/mad", "internal/sim", "internal/base/cores"):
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
		if !within(name, model...) || within(name, "internal/sim/loop") {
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

func TestNoConditionHidesAStep(t *testing.T) {
	eachSource(t, func(name string, file *ast.File) {
		for node := range ast.Preorder(file) {
			var first ast.Stmt
			switch node := node.(type) {
			case *ast.IfStmt:
				first = node.Init
			case *ast.SwitchStmt:
				first = node.Init
			}
			assignment, assigns := first.(*ast.AssignStmt)
			if first != nil && (!assigns || assignment.Tok != token.DEFINE) {
				t.Errorf("%s has an if or a switch that begins with a call or an assignment; give that a line of its own", name)
			}
		}
	})
}
