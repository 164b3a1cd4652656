package io.jfabric.management;

/**
 * A connected stream.
 *
 * @param local this side's IP address and port
 * @param remote the peer's
 * @param path what carries the bytes now: {@code tcp}, {@code shm} or {@code card}
 * @param reason why that does, for people to read
 * @param bytesWritten the bytes that the program has written
 * @param bytesRead the bytes that it has read
 */
public record StreamStatus(
        String local, String remote, String path, String reason, long bytesWritten, long bytesRead) {}
