package soak

import "github.com/isrsim/isrsim/internal/ib/sm"

// The soak's labs are small, and would otherwise never meet a partial sweep.
func init() { sm.LargeFabric = 0 }
