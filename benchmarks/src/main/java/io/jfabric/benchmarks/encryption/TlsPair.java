package io.jfabric.benchmarks.encryption;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.concurrent.FutureTask;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** The two ends of a connection of the JDK's TLS, with its defaults. */
final class TlsPair {
    private static final String PASSWORD = "only for this run";

    private final SSLSocket client;
    private final Socket server;
    private final byte[] out;
    private final byte[] in;

    TlsPair(int messageSize) throws Exception {
        out = new byte[messageSize];
        in = new byte[messageSize];
        SSLContext context = context();
        try (ServerSocket listener =
                context.getServerSocketFactory().createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            client = (SSLSocket)
                    context.getSocketFactory().createSocket(listener.getInetAddress(), listener.getLocalPort());
            server = listener.accept();
        }
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        FutureTask<Integer> greeted = new FutureTask<>(server.getInputStream()::read);
        Thread.ofPlatform().start(greeted);
        client.getOutputStream().write(0);
        var _ = greeted.get();
    }

    private static SSLContext context() throws IOException, InterruptedException, GeneralSecurityException {
        Path file = Files.createTempFile("keys", ".p12");
        Files.delete(file);
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        file.toString())
                .start()
                .waitFor();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        Files.delete(file);
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    String cipherSuite() {
        return client.getSession().getCipherSuite();
    }

    void stream(boolean sends, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            if (sends) {
                client.getOutputStream().write(out);
            } else if (server.getInputStream().readNBytes(in, 0, in.length) < in.length) {
                throw new IOException("the stream has ended");
            }
        }
    }
}
