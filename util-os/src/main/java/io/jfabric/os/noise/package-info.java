/**
 * {@code Noise_NNpsk0_25519_AESGCM_SHA256} of the Noise Protocol Framework, revision 34, on the JDK's primitives. Two
 * parties that share a secret run a {@link io.jfabric.os.noise.Handshake}, and get a
 * {@link io.jfabric.os.noise.CipherState} for each direction. Nothing here reads or writes a socket.
 */
package io.jfabric.os.noise;
