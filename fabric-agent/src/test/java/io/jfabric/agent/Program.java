package io.jfabric.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.jfabric.standin.Loopback;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import jakarta.servlet.GenericServlet;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;
import org.h2.tools.Server;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServer;

/** Servers and their clients that know nothing of jfabric, with their libraries' defaults. Each call echoes some bytes. */
enum Program {
    GRPC {
        @Override
        void serve(int port, Path directory) throws IOException {
            NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.ofLiteral(HOST), port))
                    .addService(ServerServiceDefinition.builder("Test")
                            .addMethod(grpcEcho(), ServerCalls.asyncUnaryCall((bytes, answer) -> {
                                answer.onNext(bytes);
                                answer.onCompleted();
                            }))
                            .build())
                    .build()
                    .start();
        }

        @Override
        Echo connect(int port, Path directory) {
            ManagedChannel channel =
                    ManagedChannelBuilder.forAddress(HOST, port).usePlaintext().build();
            MethodDescriptor<byte[], byte[]> echo = grpcEcho();
            return bytes -> ClientCalls.blockingUnaryCall(channel, echo, CallOptions.DEFAULT, bytes);
        }
    },

    /** The client asks a name server of our own, through a UDP channel on its event loop. */
    REACTOR_NETTY {
        @Override
        void serve(int port, Path directory) {
            HttpServer.create()
                    .host(HOST)
                    .port(port)
                    .handle((request, response) ->
                            response.send(request.receive().aggregate().retain()))
                    .bindNow();
        }

        @Override
        Echo connect(int port, Path directory) throws IOException {
            InetSocketAddress nameServer = startNameServer();
            var client = reactor.netty.http.client.HttpClient.create()
                    .resolver(names -> names.dnsAddressResolverGroupProvider(
                            builder -> new io.netty.resolver.dns.DnsAddressResolverGroup(builder.nameServerProvider(
                                            new io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider(
                                                    nameServer))
                                    .resolvedAddressTypes(io.netty.resolver.ResolvedAddressTypes.IPV4_ONLY))));
            return bytes -> client.post()
                    .uri("http://echo.test:" + port + "/")
                    .send((_, body) -> body.sendByteArray(Mono.just(bytes)))
                    .responseContent()
                    .aggregate()
                    .asByteArray()
                    .block();
        }
    },

    TOMCAT_TLS {
        @Override
        void serve(int port, Path directory) throws Exception {
            X509Bundle own = new CertificateBuilder()
                    .subject("CN=test")
                    .addSanIpAddress(HOST)
                    .setIsCertificateAuthority(true)
                    .buildSelfSigned();
            KeyStore keys = own.toKeyStore("changeit".toCharArray());
            try (OutputStream file = Files.newOutputStream(directory.resolve("keys"))) {
                keys.store(file, "changeit".toCharArray());
            }
            Tomcat tomcat = new Tomcat();
            tomcat.setBaseDir(directory.toString());
            tomcat.setPort(port);
            SSLHostConfig tls = new SSLHostConfig();
            SSLHostConfigCertificate certificate =
                    new SSLHostConfigCertificate(tls, SSLHostConfigCertificate.Type.UNDEFINED);
            certificate.setCertificateKeystore(keys);
            tls.addCertificate(certificate);
            tomcat.getConnector().addSslHostConfig(tls);
            tomcat.getConnector().setProperty("SSLEnabled", "true");
            tomcat.getConnector().setProperty("address", HOST);
            tomcat.getConnector()
                    .setProperty("maxKeepAliveRequests", "-1"); // or else no connection lasts beyond 100 calls
            Context context = tomcat.addContext("", null);
            Tomcat.addServlet(context, "echo", new EchoServlet()).addMapping("/");
            tomcat.start();
        }

        @Override
        Echo connect(int port, Path directory) throws Exception {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(KeyStore.getInstance(directory.resolve("keys").toFile(), "changeit".toCharArray()));
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, trust.getTrustManagers(), null);
            HttpClient client = HttpClient.newBuilder().sslContext(tls).build();
            URI server = URI.create("https://" + HOST + ":" + port + "/");
            return bytes -> client.send(
                            HttpRequest.newBuilder(server)
                                    .POST(HttpRequest.BodyPublishers.ofByteArray(bytes))
                                    .build(),
                            HttpResponse.BodyHandlers.ofByteArray())
                    .body();
        }
    },

    H2 {
        @Override
        void serve(int port, Path directory) throws Exception {
            System.setProperty("h2.bindAddress", HOST);
            Server.createTcpServer("-tcpPort", "" + port, "-ifNotExists").start();
        }

        @Override
        Echo connect(int port, Path directory) throws Exception {
            PreparedStatement query = DriverManager.getConnection("jdbc:h2:tcp://" + HOST + ":" + port + "/mem:test")
                    .prepareStatement("select cast(? as varbinary)");
            return bytes -> {
                query.setBytes(1, bytes);
                try (ResultSet rows = query.executeQuery()) {
                    return rows.next() ? rows.getBytes(1) : null;
                }
            };
        }
    },

    /** A record goes from a producer through the broker's log to a consumer. */
    KAFKA {
        @Override
        void serve(int port, Path directory) throws IOException {
            String controller = HOST + ":" + Loopback.freePort();
            Path file = Files.writeString(
                    directory.resolve("server.properties"),
                    String.join(
                            "\n",
                            "process.roles=broker,controller",
                            "node.id=1",
                            "controller.quorum.voters=1@" + controller,
                            "controller.listener.names=CONTROLLER",
                            "listeners=PLAINTEXT://" + HOST + ":" + port + ",CONTROLLER://" + controller,
                            "log.dirs=" + directory.resolve("log")));
            StorageTool.execute(
                    new String[] {"format", "-t", "MkU3OEVBNTcwNTJENDM2Qk", "-c", file.toString()},
                    new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
            Properties settings = org.apache.kafka.common.utils.Utils.loadProps(file.toString());
            new KafkaRaftServer(KafkaConfig.fromProps(settings), org.apache.kafka.common.utils.Time.SYSTEM).startup();
        }

        @Override
        Echo connect(int port, Path directory) {
            Map<String, Object> settings =
                    Map.of("bootstrap.servers", HOST + ":" + port, "linger.ms", 0, "auto.offset.reset", "earliest");
            var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
            var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
            consumer.assign(List.of(new TopicPartition("echo", 0)));
            return bytes -> {
                producer.send(new ProducerRecord<>("echo", bytes)).get();
                return consumer.poll(Duration.ofMinutes(1)).iterator().next().value();
            };
        }
    };

    private static final String HOST = "127.0.0.1";

    interface Echo {
        byte[] call(byte[] bytes) throws Exception;
    }

    abstract void serve(int port, Path directory) throws Exception;

    abstract Echo connect(int port, Path directory) throws Exception;

    private static final class EchoServlet extends GenericServlet {
        private static final long serialVersionUID = 1;

        @Override
        public void service(ServletRequest request, ServletResponse response) throws IOException {
            byte[] bytes = request.getInputStream().readAllBytes();
            response.setContentLength(bytes.length);
            response.getOutputStream().write(bytes);
        }
    }

    private static MethodDescriptor<byte[], byte[]> grpcEcho() {
        MethodDescriptor.Marshaller<byte[]> plain = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(byte[] value) {
                return new ByteArrayInputStream(value);
            }

            @Override
            public byte[] parse(InputStream stream) {
                try {
                    return stream.readAllBytes();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
        return MethodDescriptor.newBuilder(plain, plain)
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName("Test/Echo")
                .build();
    }

    /** Answers every question with the address of loopback (RFC 1035, section 4.1). */
    private static InetSocketAddress startNameServer() throws IOException {
        DatagramChannel socket = DatagramChannel.open().bind(new InetSocketAddress(InetAddress.ofLiteral(HOST), 0));
        Thread.ofPlatform().daemon().start(new FutureTask<>(() -> {
            for (ByteBuffer message = ByteBuffer.allocate(4096); ; ) {
                SocketAddress asker = socket.receive(message.clear());
                int end = 12;
                while (message.get(end) != 0) {
                    end += message.get(end) + 1;
                }
                message.put(2, HexFormat.of().parseHex("81800001000100000000")).position(end + 5);
                socket.send(
                        message.put(HexFormat.of().parseHex("c00c0001000100000e1000047f000001"))
                                .flip(),
                        asker);
            }
        }));
        return (InetSocketAddress) socket.getLocalAddress();
    }
}
