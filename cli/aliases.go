package cli

import "github.com/isrsim/isrsim/internal/sim/loop"

// Loop is the owner of a lab's world, as Attach takes it.
type Loop = loop.Loop
