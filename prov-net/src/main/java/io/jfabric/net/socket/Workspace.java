package io.jfabric.net.socket;

import io.jfabric.os.CallScratch;
import io.jfabric.os.Pieces;
import io.jfabric.os.noise.CipherState;

/** The working memory that a device's connections share, one at a time. */
final class Workspace implements AutoCloseable {
    final CallScratch calls = new CallScratch();
    final Pieces pieces = new Pieces();

    // The JDK's ciphers are fast only between arrays. A device that encrypts nothing has none.
    byte[] plain = {};
    byte[] sealed = {};

    void prepareToEncrypt() {
        if (sealed.length == 0) {
            plain = new byte[CipherState.MAX_MESSAGE];
            sealed = new byte[CipherState.MAX_MESSAGE];
        }
    }

    @Override
    public void close() {
        calls.close();
    }
}
