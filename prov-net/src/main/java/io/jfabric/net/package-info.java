/**
 * Providers for networks. Extend {@link io.jfabric.net.DeviceProvider}, and give it the cards of your hardware.
 *
 * <p>Each endpoint then has a protocol engine, which speaks in packets over a {@link io.jfabric.net.device.Device}.
 */
package io.jfabric.net;
