package record

import (
	"encoding/json"
	"path/filepath"
	"sync"
	"testing"

	"github.com/isrsim/isrsim/internal/sim/input"
)

func TestInputsThatAreStoredAtOnceShareOneKey(t *testing.T) {
	key := Key{Path: filepath.Join(t.TempDir(), "key")}
	secret := input.Entry{Value: json.RawMessage(`"secret"`)}
	input.Conceal(&secret.Note, "public")
	stored := make([]*Entry, 8)
	var storing sync.WaitGroup
	for index := range stored {
		storing.Go(func() { stored[index] = key.store(secret) })
	}
	storing.Wait()
	for _, entry := range stored {
		if restored, whole := key.Restore(entry); !whole || string(restored.Value) != `"secret"` {
			t.Errorf("restored %s", restored.Value)
		}
	}
}
