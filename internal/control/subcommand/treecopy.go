package subcommand

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// treeCopy keeps one folder the same as another. It removes only what it has put there itself.
type treeCopy struct {
	from, to string
	// written has each file's content or link's target, and "" for a folder, by relative path.
	written map[string]string
}

func (c *treeCopy) update() error {
	now := map[string]string{}
	err := fs.WalkDir(os.DirFS(c.from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			now[name], err = c.copy(name, entry)
		}
		if missing, is := errors.AsType[*fs.PathError](err); is && errors.Is(err, fs.ErrNotExist) && !strings.HasPrefix(missing.Path, c.to+"/") {
			delete(now, name) // the lab has taken it away meanwhile
			return nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", c.to, err)
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(c.written))) {
		if _, stays := now[name]; !stays {
			_ = os.Remove(filepath.Join(c.to, name)) // a folder stays if somebody has put more in it
		}
	}
	c.written = now
	return nil
}

// copy never lets a reader see half a file.
func (c *treeCopy) copy(name string, entry fs.DirEntry) (content string, err error) {
	source, target := filepath.Join(c.from, name), filepath.Join(c.to, name)
	if entry.IsDir() {
		return "", os.MkdirAll(target, 0o755)
	}
	isLink, draft := entry.Type()&fs.ModeSymlink != 0, filepath.Join(c.to, ".draft")
	if isLink {
		content, err = os.Readlink(source)
	} else {
		var data []byte
		data, err = os.ReadFile(source)
		content = string(data)
	}
	if before, known := c.written[name]; err != nil || known && before == content {
		return content, err
	}
	_ = os.Remove(draft) // one that a killed run has left
	if isLink {
		err = os.Symlink(content, draft)
	} else {
		err = os.WriteFile(draft, []byte(content), 0o444)
	}
	return content, cmp.Or(err, os.Rename(draft, target))
}
