package mad

// Driver is a generation of Mellanox adapters, by the name of its driver in Linux.
type Driver string

// The InfiniHosts, ConnectX to ConnectX-3, and all from Connect-IB on.
const (
	MTHCA Driver = "mthca"
	MLX4  Driver = "mlx4"
	MLX5  Driver = "mlx5"
)

// DriverOf tells an adapter's generation by the DeviceID in its NodeInfo.
func DriverOf(deviceID uint16) Driver {
	const firstBlueField, lastBlueField = 0xa2d2, 0xa2df
	switch id := deviceID; {
	case id > 0x1010 && id < 0x1100, id >= firstBlueField && id <= lastBlueField:
		return MLX5
	case id >= 0x1000 && id <= 0x1010, id >= 0x6340 && id <= 0x6800:
		return MLX4
	default:
		return MTHCA
	}
}
