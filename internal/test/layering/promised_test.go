package layering

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new exported names to the list")

const promisedFile = "testdata/exported.txt"

func importable(dir string, file *ast.File) bool {
	folders := strings.Split(dir, "/")
	return file.Name.Name != "main" && !slices.Contains(folders, "internal") && !slices.Contains(folders, "testdata")
}

func TestPromisedGoNamesStay(t *testing.T) {
	packages := map[string][]*ast.File{}
	eachSource(t, func(name string, file *ast.File) {
		if dir := path.Dir(name); importable(dir, file) {
			packages[dir] = append(packages[dir], file)
		}
	})
	var now []string
	for dir, files := range packages {
		for _, line := range exportedBy(files) {
			now = append(now, dir+"."+line)
		}
	}
	slices.Sort(now)
	recorded, err := os.ReadFile(promisedFile)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.Split(strings.TrimSpace(string(recorded)), "\n")
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("gone or changed, which breaks users' programs: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(promisedFile, []byte(strings.Join(now, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range now {
		if !slices.Contains(promised, line) {
			t.Errorf("new: %s\nunexport it, or promise it with: go test ./internal/test/layering -run Promised -update", line)
		}
	}
}

func TestTheListHasWhatUsersCanSeeAndNoMore(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package p
		type Level int
		const ( Low Level = iota; middle; High )
		var Usual Level
		type Box[T any] struct { A, b int "tag"; inner; *Level }
		type inner struct { Promoted bool }
		func (inner) Along() {}
		type hidden struct { Field int }
		func (hidden) Method() {}
		func (b *Box[T]) Each(from, to int, visit func(item T) (more bool), rest ...string) (n int, err error) {}
		type Reader interface { Read(into []byte) error }
		type Other = Level
		func New() *Box[int] {}
		func helper() {}`, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"Box type[any] struct",
		`Box.A field int "tag"`,
		"Box.Along method func()",
		"Box.Each pointer method func(int, int, func(T) bool, ...string) (int, error)",
		"Box.Level embedded *Level",
		"Box.Promoted field bool",
		"High const Level = iota (2)",
		"Level type int",
		"Low const Level = iota (0)",
		"New func() *Box[int]",
		"Other type = Level",
		"Reader type interface{Read([]byte) error}",
		"Usual var Level",
	}
	if got := exportedBy([]*ast.File{file}); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
