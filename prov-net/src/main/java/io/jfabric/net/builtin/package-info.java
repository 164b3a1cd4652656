/** What the engine shares with jfabric's own devices, beyond the public {@link io.jfabric.net.device.Device}. */
package io.jfabric.net.builtin;
